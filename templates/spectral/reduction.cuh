// What the reductions of a matrix to a band share. A grid finds a reflection from a column or a row that its
// owners publish in shared memory. The products of the reflections are the bases.
#pragma once

#include "operands/forms.cuh"
#include "operands/in_memory.cuh"
#include "operands/op.cuh"
#include "spectral/grid.cuh"
#include "spectral/group.cuh"

namespace shoal::device {

template <class K>
struct alignas(16) Line {
  using T = typename K::Element;

  RealOf<T> squares[K::down > K::across ? K::down : K::across];  // of each owner's entries past the head
  T entries[K::line];
};

// The reflection that clears a line after its head. The line has so many Owners.
template <class K, int Owners>
class LineReflection : public Reflection<typename K::Element> {
  using T = typename K::Element;

 public:
  SHOAL_DEVICE LineReflection(const Line<K>& line, int start, int head)
      : Reflection<T>(line.entries[head], sum<Owners>(line.squares)),
        line_(line),
        start_(start),
        head_(head) {
    unscaled_first_ = line.entries[head] + -this->beta;
  }

  // Whether index i, which is at least `least`, lies past the head. For most that is known when compiling.
  static SHOAL_DEVICE bool is_past(int i, int least, int start, int head) {
    return least > start + Grid<K>::stage || i > head;
  }

  // An entry of u.
  SHOAL_DEVICE T scaled(int i, int least) const {
    return choose(i, least, line_.entries[i] * this->factor, this->first);
  }
  // The same, before it is multiplied by the factor.
  SHOAL_DEVICE T unscaled(int i, int least) const {
    return choose(i, least, line_.entries[i], unscaled_first_);
  }

 private:
  template <int Count>
  static SHOAL_DEVICE RealOf<T> sum(const RealOf<T>* terms) {
    if constexpr (Count == 1) {
      return terms[0];
    } else {
      return sum<Count / 2>(terms) + sum<Count / 2>(terms + Count / 2);
    }
  }

  SHOAL_DEVICE T choose(int i, int least, T later, T at_head) const {
    return is_past(i, least, start_, head_) ? later : i == head_ ? at_head : T{};
  }

  const Line<K>& line_;
  int start_;
  int head_;
  T unscaled_first_;
};

template <class K>
class Reduction {
 protected:
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Threads = Grid<K>;
  using Matrix = Patch<K, K::m>;
  using Entries = typename Matrix::Entries;
  static constexpr int n = K::n;
  static constexpr bool is_complex = Parts<T>::count == 2;

  struct Scratch {
    Line<K> lines[2];
    Whole<T> kept[K::kept_entries > 0 ? K::kept_entries : 1];
    T sums[K::sum_lines][K::line];
    T phases[is_complex && K::sides > 0 ? K::sides* n
                                        : 1];  // of the bases' columns, which make the band real
    unsigned sizes[Threads::warps];
  };
  static_assert(sizeof(Scratch) <= K::scratch_bytes);

  // A grid past the group's last system works on zeros.
  SHOAL_DEVICE Reduction(const Group<K>& group, const Threads& grid, int own)
      : group_(group),
        grid_(grid),
        own_(own),
        scratch_(*reinterpret_cast<Scratch*>(
            group.block.template region<
                typename K::Work, unsigned char[Threads::in_a_block][K::scratch_bytes]>()[grid.index])) {}

  // Brings the matrix to its level.
  template <Op Which>
  SHOAL_DEVICE void load(Matrix& a) const {
    if (own_ < group_.count) {
      const Index system = group_.progress(own_).system;
      if constexpr (K::form == Form::assembled) {
        read<Which>(Assembled<K>{users_data(group_.arguments), system}, a);
      } else {
        read<Which>(InMemory<K, typename K::A>(group_.arguments.operands[K::At::a], system), a);
      }
    } else {
      a.each_entry([&](int r, int c) { a(r, c) = T{}; });
    }
    SHOAL_UNROLL_BY(1)
    for (int i = grid_.member; i < K::line; i += Threads::threads)
      scratch_.lines[0].entries[i] = scratch_.lines[1].entries[i] = scratch_.sums[0][i] = T{};
    unsigned size = 0;
    a.each_entry([&](int r, int c) { size = larger(size, rough_size(a(r, c))); });
    size = Team<Threads::threads / Threads::warps>::max(size);
    if (grid_.member % warp_lanes == 0) scratch_.sizes[grid_.member / warp_lanes] = size;
    Threads::barrier();
    SHOAL_UNROLL
    for (const unsigned other : scratch_.sizes) size = larger(size, other);
    const Level<Real> level(size);
    a.each_entry([&](int r, int c) { a(r, c) = level.raise(a(r, c)); });
    if (grid_.member != 0) return;
    Progress& progress = group_.progress(own_);
    progress.size = size;
    progress.sweeps = progress.info = 0;
    progress.iterates = level.finite();
  }

  SHOAL_DEVICE LineReflection<K, K::down> clearing_column(Matrix& a, Line<K>& line, int start, int k,
                                                          int head) const {
    using Found = LineReflection<K, K::down>;
    if (grid_.q == k % K::across) {
      Real squares = 0;
      a.each_row(start, [&](int r) {
        const T entry = line.entries[a.row(r)] = a.in_column(start, k, r);
        if (Found::is_past(a.row(r), r * K::down, start, head))
          squares = plus_real_product(squares, entry, entry);
      });
      line.squares[grid_.p] = squares;
    }
    Threads::barrier();
    return Found(line, start, head);
  }

  template <class Found>
  SHOAL_DEVICE Entries by_rows(const Found& reflection, int start) const {
    Entries u{};
    Matrix::each_row(start, [&](int r) { u[r] = reflection.scaled(r * K::down + grid_.p, r * K::down); });
    return u;
  }

  // Returns the band's entry. The side's basis has Height rows.
  template <int Height, class Found>
  SHOAL_DEVICE Real keep(const Found& reflection, int side, int head) {
    const Real entry = made_real(reflection.beta, phase_);
    if constexpr (K::sides > 0) {
      if (is_complex && grid_.member == 0) scratch_.phases[side * n + head] = phase_;
      Whole<T>* const u = kept<Height>(side, head);
      SHOAL_UNROLL
      for (int first = 0; first < Height; first += Threads::threads) {
        if (const int i = first + grid_.member; i >= head && i < Height) u[i] = {reflection.scaled(i, 0)};
      }
    }
    return entry;
  }

  template <int Height>
  SHOAL_DEVICE auto kept_by_rows(int side, int start, int head) const {
    const Whole<T>* const entries = kept<Height>(side, head) + grid_.p;
    typename Patch<K, Height>::Entries u{};
    Patch<K, Height>::each_row(start, [&](int r) {
      const int least = r * K::down;
      const bool reached = least >= start + Threads::stage || least + grid_.p >= head;
      if (reached && (least + K::down <= Height || least + grid_.p < Height)) u[r] = entries[least].value;
    });
    return u;
  }

  // The first n columns of the product of the reflections from `first` up to End. First is at most `first`.
  template <int Height, int First, int End>
  SHOAL_DEVICE void form_basis(int side, int first = First) const {
    Patch<K, Height> z(grid_, group_);
    z.each_entry([&](int r, int c) {
      const bool may_meet = r * K::down < (c + 1) * K::across && c * K::across < (r + 1) * K::down;
      z(r, c) = !may_meet || z.row(r) != z.column(c) || !z.has_column(c) ? T{}
                : is_complex && z.column(c) >= first ? scratch_.phases[side * n + z.column(c)]
                                                     : one<T>();
    });
    Threads::template in_stages<First, End, true>([&](int start, int head) {
      if (head >= first) z.reflect(kept_by_rows<Height>(side, start, head), start, start);
    });
    if constexpr (K::kept_entries == 0) Threads::barrier();
    Whole<T>* const basis = group_.basis(own_, side) + grid_.q * Group<K>::ld(side) + grid_.p;
    z.each_entry([&](int r, int c) {
      if (z.has_column(c)) basis[c * K::across * Group<K>::ld(side) + r * K::down] = {z(r, c)};
    });
  }

  const Group<K>& group_;
  Threads grid_;
  int own_;
  Scratch& scratch_;
  T phase_ = one<T>();

 private:
  // A reflection's entries from its head on follow those of the one before. They wait in shared memory if
  // that has room, and otherwise in their basis.
  template <int Height>
  SHOAL_DEVICE Whole<T>* kept(int side, int head) const {
    const auto before = [](int rows, unsigned count) { return count * rows - count * (count + 1) / 2; };
    Whole<T>* const all =
        K::kept_entries > 0 ? scratch_.kept + side * (before(K::m, n) + n) : group_.basis(own_, side);
    return all + before(Height, head);
  }

  // Away from the diagonal, it is known when compiling which triangle an entry is in.
  template <Op Which, class Source>
  SHOAL_DEVICE void read(const Source& source, Matrix& a) const {
    const Source own = source.from(grid_.p, grid_.q);
    const Source mirrored = source.from(grid_.q, grid_.p);
    a.each_entry([&](int r, int c) {
      const int i = r * K::down;
      const int j = c * K::across;
      const bool under = i >= j + K::across;
      if (!a.has_row(r) || !a.has_column(c)) {
        a(r, c) = T{};
      } else if (Which == Op::none) {
        a(r, c) = own.load(i, j);
      } else if (under || j >= i + K::down) {
        a(r, c) = under == (Which == Op::from_lower) ? own.load(i, j) : conjugate(mirrored.load(j, i));
      } else {
        a(r, c) = load_entry<Which>(source, a.row(r), a.column(c));
      }
    });
  }
};

}  // namespace shoal::device
