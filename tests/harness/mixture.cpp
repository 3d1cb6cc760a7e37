#include "mixture.hpp"

#include <algorithm>
#include <utility>

namespace shoal::test {

using generator::Places;

Problem of_order(const Problem& problem, Index order) {
  return with_order(problem, order).set(field::mixed, false);
}

Mixture::Mixture(const Problem& problem, std::vector<std::int32_t> of_systems, Random& random)
    : orders(std::move(of_systems)) {
  const bool scatters = random.coin();
  for (const generator::Shape& listed : signature_of(problem).operands) {
    if (!listed.listed() || offsets.contains(listed.places)) continue;
    const bool scattered = scatters && listed.places != Places::vectors;
    if (scattered && listed.layout.kind() != Layout::Kind::pointers) told.insert(listed.places);
    std::vector<Index> sequence = random.permutation(std::ssize(orders));
    if (!scattered) std::ranges::sort(sequence);
    std::vector<std::int64_t>& starts = offsets[listed.places];
    starts.resize(orders.size());
    Index end = 0;
    for (const Index k : sequence) {
      const generator::Shape own = *signature_of(of_order(problem, orders[k])).find(listed.name);
      starts[k] = end + (scattered ? random.below(4) : 0);
      end = starts[k] + generator::leading_dimension(own.layout, own.rows, own.columns) *
                            (own.layout.kind() == Layout::Kind::row_major ? own.rows : own.columns);
    }
  }
}

MixedBatch Mixture::lists() const {
  MixedBatch batch{.orders = orders};
  if (told.contains(Places::matrices)) batch.matrix_offsets = offsets.at(Places::matrices);
  if (told.contains(Places::sides)) batch.side_offsets = offsets.at(Places::sides);
  return batch;
}

}  // namespace shoal::test
