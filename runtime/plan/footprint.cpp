#include "plan/footprint.hpp"

#include <algorithm>
#include <array>

namespace shoal::detail {
namespace {

__extension__ using Bytes = __int128;  // holds any sum of a few addresses, and any product of two
__extension__ using Sum = unsigned __int128;

// The multiples of `step` from 0 to `last` times it.
struct Term {
  Bytes step;
  Bytes last;
};

// GCC finds a false overrun in std::sort of so short an array.
void sort_by(Bytes Term::*key, std::span<Term> terms) {
  std::ranges::partial_sort(terms, terms.end(), {}, key);
}

// Of floor((slope * i + offset) / divisor) for i below count, by Euclid's algorithm. It may wrap round.
Sum sum_of_floors(Sum count, Sum divisor, Sum slope, Sum offset) {
  Sum sum = 0;
  while (count > 0) {
    sum += count * (count - 1) / 2 * (slope / divisor) + count * (offset / divisor);
    slope %= divisor;
    const Sum top = slope * count + offset % divisor;
    count = top / divisor;
    offset = top % divisor;
    std::swap(divisor, slope);
  }
  return sum;
}

// Whether one value from each term can sum to between low and high. The longest terms come last.
bool can_sum(std::span<const Term> terms, Bytes low, Bytes high) {
  if (high < 0) return false;
  if (terms.empty()) return low <= 0;
  const Term& own = terms.front();
  const std::span<const Term> rest = terms.subspan(1);
  Bytes reach = 0;
  for (const Term& term : rest) reach += term.step * term.last;
  const Bytes first = low <= reach ? 0 : (low - reach + own.step - 1) / own.step;
  const Bytes last = std::min(own.last, high / own.step);
  if (first > last) return false;
  if (rest.size() == 1) {
    // Each of these windows meets the last term's range, so it is enough that one holds a multiple of its
    // step.
    const Bytes step = rest.front().step;
    const Bytes width = high - low + 1;
    const Bytes top = high - last * own.step + step;
    return width >= step || sum_of_floors(last - first + 1, step, own.step, top) !=
                                sum_of_floors(last - first + 1, step, own.step, top - width);
  }
  for (Bytes i = first; i <= last; ++i) {
    if (can_sum(rest, low - i * own.step, high - i * own.step)) return true;
  }
  return false;
}

// A lattice at its address.
struct Located {
  Located(const Footprint& footprint, const Lattice& own)
      : lattice(own),
        element(footprint.element_bytes),
        start(Bytes{reinterpret_cast<std::uintptr_t>(footprint.address)} + own.start * element),
        end(start + (own.end() - own.start) * element) {}

  const Lattice& lattice;
  Bytes element;
  Bytes start;
  Bytes end;
};

// Counting one's bytes up from its start and the other's down from its end, a common byte is a sum of steps
// that spans the distance between the two.
bool share_a_byte(const Located& one, const Located& other) {
  std::array<Term, 4> all{};
  const Bytes high = other.end - 1 - one.start;
  Bytes low = high;
  auto* end = all.begin();
  for (const Located* side : {&one, &other}) {
    const Lattice& lattice = side->lattice;
    low -= lattice.length * side->element - 1;
    for (const Term& term : {Term{lattice.ld * side->element, lattice.count - 1},
                             Term{lattice.stride * side->element, lattice.systems - 1}}) {
      if (term.step > 0 && term.last > 0) *end++ = term;
    }
  }
  // Views of one array have steps in common, and so come down to one or two terms.
  sort_by(&Term::step, {all.begin(), end});
  auto* kept = all.begin();
  for (const Term term : std::span(all.begin(), end)) {
    const auto continues = [&](const Term& shorter) {
      return term.step % shorter.step == 0 && term.step / shorter.step <= shorter.last + 1;
    };
    if (term.step <= high - low + 1) {
      low -= term.step * term.last;
    } else if (auto* shorter = std::find_if(all.begin(), kept, continues); shorter != kept) {
      shorter->last += term.step / shorter->step * term.last;
    } else {
      *kept++ = term;
    }
  }
  sort_by(&Term::last, {all.begin(), kept});
  return can_sum({all.begin(), kept}, low, high);
}

std::span<const Lattice> lattices_of(const Footprint& footprint) {
  return footprint.listed.empty() ? std::span(&footprint.lattice, 1) : footprint.listed;
}

struct Numbered {
  Lattice lattice;
  std::size_t index;

  friend auto operator<=>(const Numbered&, const Numbered&) = default;
};

class Orderer {
 public:
  // Matrices that lie in each other's padding are put in order run by run.
  void add_cluster(std::span<const Numbered> matrices) {
    if (matrices.size() == 1) return add(matrices.front());
    std::vector<Numbered> runs;
    for (const auto& [lattice, index] : matrices) {
      for (std::int64_t run = 0; run < lattice.count; ++run)
        runs.push_back({{lattice.start + run * lattice.ld, lattice.length}, index});
    }
    std::ranges::sort(runs);
    for (const Numbered& run : runs) add(run);
  }

  void note_clash(std::size_t one, std::size_t other) {
    if (!result.clash) result.clash = {one, other};
  }

  OrderedMatrices result;

 private:
  void add(const Numbered& next) {
    Lattice* last = result.lattices.empty() ? nullptr : &result.lattices.back();
    if (last != nullptr && next.lattice.start < last->end()) note_clash(furthest_, next.index);
    if (last != nullptr && next.lattice.end() <= last->end()) return;
    furthest_ = next.index;
    if (last != nullptr && next.lattice.start <= last->end() && last->count == 1 && next.lattice.count == 1) {
      last->length = next.lattice.end() - last->start;
    } else {
      result.lattices.push_back(next.lattice);
    }
  }

  std::size_t furthest_ = 0;
};

}  // namespace

bool overlap(const Footprint& one, const Footprint& other) {
  if (!bounds_of(one).meet(bounds_of(other))) return false;
  std::span<const Lattice> ones = lattices_of(one);
  std::span<const Lattice> others = lattices_of(other);
  while (!ones.empty() && !others.empty()) {
    const Located left(one, ones.front());
    const Located right(other, others.front());
    if (left.start < right.end && right.start < left.end && share_a_byte(left, right)) return true;
    std::span<const Lattice>& passed = left.end <= right.end ? ones : others;
    passed = passed.subspan(1);
  }
  return false;
}

OrderedMatrices in_order(std::span<const Lattice> matrices) {
  std::vector<Numbered> sorted;
  for (std::size_t index = 0; index < matrices.size(); ++index) {
    Lattice lattice = matrices[index];
    if (lattice.length == 0 || lattice.count == 0) continue;
    if (lattice.ld == lattice.length) lattice = {lattice.start, lattice.length * lattice.count};
    sorted.push_back({lattice, index});
  }
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);

  Orderer orderer;
  if (const auto same = std::ranges::adjacent_find(sorted, {}, &Numbered::lattice); same != sorted.end()) {
    orderer.note_clash(same[0].index, same[1].index);
    const auto alike = [](const Numbered& one, const Numbered& other) {
      return one.lattice == other.lattice;
    };
    sorted.erase(std::unique(sorted.begin(), sorted.end(), alike), sorted.end());
  }
  for (auto first = sorted.begin(), next = first; first != sorted.end(); first = next) {
    std::int64_t end = first->lattice.end();
    while (++next != sorted.end() && next->lattice.start < end) end = std::max(end, next->lattice.end());
    orderer.add_cluster({first, next});
  }
  return std::move(orderer.result);
}

}  // namespace shoal::detail
