#include "plan/mixture.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string_view>

#include "parallel.hpp"
#include "refuse.hpp"

namespace shoal::detail {
namespace {

using List = std::vector<device::Index>;
using generator::Places;
using Orders = std::span<const std::int32_t>;

generator::Problem of_system(const generator::Problem& problem, Orders orders, std::size_t system) try {
  return generator::checked(with_order(problem, orders[system]));
} catch (const Error& error) {
  refuse("in system {}: {}", system, error.what());
}

std::vector<Mixture::Run> runs_for(const generator::Problem& problem, Orders orders) {
  const int largest = problem.operation().limit.largest;
  std::vector<std::int64_t> counts(largest + 1);
  std::map<std::int32_t, generator::Problem, std::greater<>> problems;
  for (std::size_t k = 0; k < orders.size(); ++k) {
    const std::int32_t order = orders[k];
    if (order < 0 || order > largest || counts[order]++ == 0)
      problems.emplace(order, of_system(problem, orders, k));
  }
  std::vector<Mixture::Run> runs;
  std::int64_t end = 0;
  for (const auto& [order, own] : problems) {
    if (runs.empty() || generator::padded_order(order) != generator::padded_order(runs.back().problem.n()))
      runs.push_back({.problem = own, .first = end});
    runs.back().end = end += counts[order];
  }
  return runs;
}

// Within a run they keep the caller's order, which is most likely that of memory.
List sorted_systems(const std::vector<Mixture::Run>& runs, Orders orders) {
  std::vector<std::int64_t> next(generator::padded_order(runs.front().problem.n()) + 1);
  for (const Mixture::Run& run : runs) next[generator::padded_order(run.problem.n())] = run.first;
  List systems(orders.size());
  for (std::int64_t k = 0; k < std::ssize(orders); ++k)
    systems[next[generator::padded_order(orders[k])]++] = k;
  return systems;
}

// One of the operands that share a list of offsets.
struct Extents {
  // At order 0, and at order 1.
  const generator::Shape& empty;
  const generator::Shape& least;

  [[nodiscard]] Lattice lattice(std::int64_t order, std::int64_t offset) const {
    Lattice own = matrix_lattice(empty.layout, empty.rows + order * (least.rows - empty.rows),
                                 empty.columns + order * (least.columns - empty.columns));
    own.start = offset;
    return own;
  }

  [[nodiscard]] std::int64_t elements(std::int64_t order) const {
    const Lattice own = lattice(order, 0);
    return own.count * own.ld;
  }
};

std::vector<Lattice> covered(std::string_view name, const List& offsets, Orders orders,
                             const Extents& extents, bool written) {
  std::vector<Lattice> matrices(offsets.size());
  for (std::size_t k = 0; k < offsets.size(); ++k) matrices[k] = extents.lattice(orders[k], offsets[k]);
  OrderedMatrices ordered = in_order(matrices);
  if (written && ordered.clash) {
    const auto [one, other] = *ordered.clash;
    refuse("systems {} and {} are written, but with {} of {} and {} they share elements", one, other, name,
           offsets[one], offsets[other]);
  }
  return std::move(ordered.lattices);
}

// In the caller's order. Empty for an array of pointers.
List offsets_of(std::string_view name, std::span<const std::int64_t> given, Orders orders,
                const Extents& extents) {
  if (extents.empty.layout.kind() == Layout::Kind::pointers) {
    if (!given.empty()) refuse("{} is given, but the layout is pointers, which takes none", name);
    return {};
  }
  if (!given.empty() && given.size() != orders.size())
    refuse("{} has {} entries, but there are {} orders", name, given.size(), orders.size());
  // The bytes of the widest type must fit 64 bits.
  constexpr std::int64_t most = INT64_MAX / 16;
  List offsets(orders.size());
  std::int64_t end = 0;
  for (std::size_t k = 0; k < orders.size(); ++k) {
    offsets[k] = given.empty() ? end : given[k];
    if (offsets[k] < 0)
      refuse("in system {}: {} has {}, but an offset cannot be negative", k, name, offsets[k]);
    if (offsets[k] > most - extents.elements(orders[k]))
      refuse("in system {}: at an offset of {}, the size of an operand overflows 64 bits", k, offsets[k]);
    end = offsets[k] + extents.elements(orders[k]);
  }
  return offsets;
}

}  // namespace

Mixture::Mixture(const generator::Problem& problem, const MixedBatch& batch, const Backend& backend,
                 const Planner& planner) {
  if (problem.n() != 0) refuse("n is {}, but a mixed batch has its own orders: leave n at 0", problem.n());
  const std::vector<generator::Shape> shapes = generator::signature_of(problem).operands;
  const std::vector<generator::Shape> least = generator::signature_of(with_order(problem, 1)).operands;
  if (!batch.side_offsets.empty() &&
      std::ranges::count(shapes, Places::sides, &generator::Shape::places) == 0)
    refuse("side_offsets is given, but no operand has those offsets");
  const Orders orders = batch.orders;
  runs_ = runs_for(problem, orders);
  PerList<List> offsets;
  const auto locate = [&](Places list, std::string_view name, std::span<const std::int64_t> given) {
    const auto first = std::ranges::find(shapes, list, &generator::Shape::places);
    if (first == shapes.end()) return;
    const Extents extents{*first, least[first - shapes.begin()]};
    const bool written = std::any_of(first, shapes.end(), [list](const generator::Shape& shape) {
      return shape.places == list && shape.written;
    });
    offsets[list] = offsets_of(name, given, orders, extents);
    coverage_[list] = covered(name, offsets[list], orders, extents, written);
  };
  locate(Places::matrices, "matrix_offsets", batch.matrix_offsets);
  locate(Places::sides, "side_offsets", batch.side_offsets);
  locate(Places::vectors, "packed offsets", {});
  if (runs_.empty()) return;
  const auto adopt_context = backend.context_adopter();
  parallel_for(runs_.size(), hardware_threads(), [&](std::size_t i) {
    adopt_context();
    runs_[i].plan = planner(runs_[i].problem);
  });

  const List systems = sorted_systems(runs_, orders);
  const List padded = pads(runs_.front().problem) ? List(orders.begin(), orders.end()) : List{};
  List all = systems;
  // A list that is empty here is either not used, or is of indices into an array of pointers.
  const auto append = [&](const List& list) {
    if (list.empty()) return std::size_t{0};
    for (const device::Index k : systems) all.push_back(list[k]);
    return all.size() - systems.size();
  };
  orders_ = append(padded);
  std::ranges::transform(offsets, starts_.begin(), append);
  list_bytes_ = std::ssize(all) * std::int64_t{sizeof(device::Index)};
  lists_ = backend.table(std::move(all));
}

std::int64_t Mixture::device_bytes() const {
  std::int64_t workspace = 0;
  for (const Run& run : runs_) workspace = std::max(workspace, run.plan->workspace_bytes());
  return list_bytes_ + workspace;
}

Mixture::Lists Mixture::place(const Contract& work, std::span<device::Operand> operands,
                              Stream stream) const {
  const device::Index* lists = lists_->on(stream);
  for (std::size_t i = 0; i < work.roles.size(); ++i) {
    if (work.roles[i].listed()) operands[i].places = lists + starts_[work.roles[i].places];
  }
  return {lists, lists + orders_};
}

}  // namespace shoal::detail
