// Sends the diagonals of a finished group in order, and the columns of its bases in the same order.
#pragma once

#include "base/order.cuh"
#include "operands/layout.cuh"
#include "spectral/replay.cuh"

namespace shoal::device {

struct ColumnOrder {
  unsigned char place;   // to which this column goes
  unsigned char source;  // the column that comes here
};

template <class K>
SHOAL_DEVICE ColumnOrder* order_of(const Group<K>& group, int own) {
  return group.block.template region<typename K::Orders, ColumnOrder[K::group][K::n]>()[own];
}

// Writes value(d) of each entry d of the diagonals, in the ascending order of key(d).
template <class P, class K, class Key, class Value>
SHOAL_DEVICE void send_in_order(const Group<K>& group, const Operand& operand, Key key, Value value) {
  using Real = RealOf<typename K::Element>;
  const Global<Real, P, K::n> out(operand, 0);
  group.each(group.count * K::n, [&](int number) {
    const int own = number / K::n;
    const int j = number % K::n;
    const Real* const d = group.d(own);
    const bool failed = group.failed(own);
    const int place = failed ? j : place_in_order<K::n>([&](int i) { return key(d[i]); }, j);
    order_of(group, own)[j].place = static_cast<unsigned char>(place);
    order_of(group, own)[place].source = static_cast<unsigned char>(j);
    out.system(group.progress(own).system)[out.offset(place, 0)] =
        failed ? not_a_number<Real>() : group.level(own).restore(value(d[j]));
  });
}

// The operand At, which takes a basis of Height rows. The columns of side 1 take the signs of the diagonal.
template <class K, class P, int At, int Side, int Height, bool Conjugates = false>
class BasisOutput {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Memory = Global<T, P, Height>;
  static constexpr int n = K::n;
  static constexpr int parts = Parts<T>::count;

 public:
  // Otherwise a crew would write parts of sectors, so the rows go back to the basis and are copied from
  // there.
  static constexpr bool takes_crews = !Memory::systems_adjacent && !Memory::columns_adjacent;

  SHOAL_DEVICE explicit BasisOutput(const Group<K>& group)
      : group_(group), out_(group.arguments.operands[At], 0) {}

  SHOAL_DEVICE void take([[maybe_unused]] Crew<K>& crew, [[maybe_unused]] int own) const {
    if constexpr (takes_crews) {
      Real* const first = reinterpret_cast<Real*>(out_.system(group_.progress(own).system)) + crew.row(0);
      const Real unit = unit_of(own, crew.row(0) % parts);
      SHOAL_UNROLL
      for (int j = 0; j < n; ++j) {
        Real* const column = first + parts * out_.offset(0, order_of(group_, own)[j].place);
        const Real factor = signed_by(unit, own, j);
        SHOAL_UNROLL
        for (int r = 0; r < K::crew_slots; ++r) {
          if (Height * parts % (K::crew * K::crew_slots) == 0 || crew.row(r) < Height * parts)
            column[r * K::crew] = crew.entry(r, j) * factor;
        }
      }
    }
  }

  // It writes in the order of the operand's memory, a real number in each thread.
  SHOAL_DEVICE void copy_unless_taken() const {
    constexpr unsigned entries = Height * n;
    constexpr int together = 8;
    const unsigned end = takes_crews ? 0 : (Memory::systems_adjacent ? K::group : group_.count) * entries;
    const int thread = group_.thread();
    const int part = thread % parts;
    SHOAL_UNROLL_BY(1)
    for (unsigned first = thread / parts; first < end; first += together * K::threads / parts) {
      // Calls visit(k, own, i, j) for each of the thread's next entries.
      const auto each = [&](auto visit) {
        SHOAL_UNROLL
        for (int k = 0; k < together; ++k) {
          const unsigned number = first + k * (K::threads / parts);
          const int own = Memory::systems_adjacent ? number % K::group : number / entries;
          const unsigned e = Memory::systems_adjacent ? number / K::group : number % entries;
          if (own < group_.count && e < entries)
            visit(k, own, Memory::columns_adjacent ? e / n : e % Height,
                  Memory::columns_adjacent ? e % n : e / Height);
        }
      };
      Real values[together] = {};
      each([&](int k, int own, int i, int j) {
        const int source = order_of(group_, own)[j].source;
        values[k] =
            reinterpret_cast<const Real*>(group_.basis(own, Side) + source * Group<K>::ld(Side) + i)[part];
      });
      each([&](int k, int own, int i, int j) {
        reinterpret_cast<Real*>(out_.system(group_.progress(own).system) + out_.offset(i, j))[part] =
            values[k] * signed_by(unit_of(own, part), own, order_of(group_, own)[j].source);
      });
    }
  }

 private:
  SHOAL_DEVICE Real unit_of(int own, int part) const {
    return group_.failed(own) ? not_a_number<Real>() : Conjugates && part == 1 ? -1 : 1;
  }

  SHOAL_DEVICE Real signed_by(Real unit, int own, int j) const {
    return Format<Real>::from(high_word(unit) ^ (Side == 1 ? high_word(group_.d(own)[j]) & sign_bit : 0));
  }

  const Group<K>& group_;
  Memory out_;
};

}  // namespace shoal::device
