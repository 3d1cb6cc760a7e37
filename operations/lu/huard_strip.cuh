// The eight rows of [A B] that Gauss-Huard elimination takes next, on their way through shared memory.
//
// The columns keep their own order, and the entries run the way that they do in memory. A run is placed at
// the same offset from a multiple of 16 bytes as it has there, with a gap after it. So it is copied in whole
// pieces of 16 bytes whatever the order, and those alone can bypass the L1 cache, which shared memory has
// left too small to keep enough copies in flight.
#pragma once

#include "block/places.cuh"
#include "block/rhs.cuh"
#include "lu/records.cuh"

namespace shoal::device {

// The view that a matrix is copied from, which is before any shift.
template <class K>
SHOAL_DEVICE auto unshifted_matrix(const Arguments& arguments) {
  if constexpr (K::form == Form::assembled) {
    return formed_matrix<K>(arguments);
  } else {
    return stored_matrix<K>(arguments);
  }
}

template <class K>
class HuardStrip {
  using T = typename K::Element;
  using H = typename K::Huard;
  using Own = AtPlace<K, place_of_team<K>>;
  using Fetcher = AtPlace<K, H::together ? place_of_copier<K> : place_of_team<K>>;
  static constexpr int size = sizeof(T);
  // With several warps the first has the panel to do.
  static constexpr int idle = H::warps > 1 ? warp_lanes : 0;
  static constexpr int fetchers = H::warps * warp_lanes - idle;

 public:
  // `thread` is counted within the team, whose memory is `shared`.
  SHOAL_DEVICE HuardStrip(const Arguments& arguments, unsigned char* shared, int thread)
      : arguments_(arguments),
        a_(unshifted_matrix<Fetcher>(arguments)),
        b_(own_sides<Own, typename K::B>(arguments, arguments.operands[K::At::b])),
        shift_(arguments),
        order_(own_order<Own>(arguments)),
        shared_(shared + H::Strip::offset),
        thread_(thread) {
    if constexpr (H::grain > 0) {
      const auto low = static_cast<unsigned>(reinterpret_cast<unsigned long long>(a_.address())) % 16;
      in_pieces_ = low % H::grain == 0 && pitch() % H::grain == 0;
      if (in_pieces_ && H::grain < 16) skew_ = static_cast<int>(low);
    }
  }

  // A column is known by its offset. Those of B follow A's.
  static SHOAL_DEVICE unsigned offset_of(int column) { return column * H::column_step; }
  static SHOAL_DEVICE unsigned offset_of_side(int column) { return offset_of(H::first_side + column); }
  static SHOAL_DEVICE int column_at(unsigned offset) { return static_cast<int>(offset / H::column_step); }

  // Rows past the last are zero. Complete after await_copies().
  SHOAL_DEVICE void fetch(int first_row) const {
    const int rows = K::n % 8 == 0 ? 8 : smaller(8, K::n - first_row);
    if constexpr (H::together) {
      const int distance = (place_of_copier<K>() - place_of_team<K>()) * H::team_bytes;
      fetch_entries<H::warps * warp_lanes>(shared_ + distance, thread_index() / K::systems, first_row, rows);
    }
    const int thread = thread_ - idle;
    if (idle > 0 && thread < 0) return;
    if constexpr (H::grain > 0) {
      if (in_pieces_)
        is_whole(first_row) ? fetch_pieces<true>(thread, first_row) : fetch_pieces<false>(thread, first_row);
    }
    if (!H::together && !in_pieces_) fetch_entries<fetchers>(shared_, thread, first_row, rows);
    fetch_sides(thread, first_row);
  }

  // Entry i of the strip that starts at first_row.
  SHOAL_DEVICE T load(int first_row, int i, unsigned column) const {
    return formed(stored<1>(i, column).at[0], first_row + i, column);
  }

  // That and the next, for an even i.
  SHOAL_DEVICE void load_pair(int first_row, int i, unsigned column, T* to) const {
    if constexpr (H::row_step == size && size < 16 && H::column_step % (2 * size) == 0 &&
                  H::grain % (2 * size) == 0) {
      const Pack<T, 2> pair = stored<2>(i, column);
      SHOAL_UNROLL
      for (int e = 0; e < 2; ++e) to[e] = formed(pair.at[e], first_row + i + e, column);
    } else {
      SHOAL_UNROLL
      for (int e = 0; e < 2; ++e) to[e] = load(first_row, i + e, column);
    }
  }

 private:
  struct NoShift {
    SHOAL_DEVICE explicit NoShift(const Arguments& /*arguments*/) {}
  };
  struct OwnShift : Shift<K> {
    SHOAL_DEVICE explicit OwnShift(const Arguments& arguments)
        : Shift<K>(arguments, own_system<Own>(arguments)) {}
  };
  template <bool Shifts, class Unused = void>
  struct ShiftChoice {
    using Type = NoShift;
  };
  template <class Unused>
  struct ShiftChoice<true, Unused> {
    using Type = OwnShift;
  };

  template <int Count>
  SHOAL_DEVICE Pack<T, Count> stored(int i, unsigned column) const {
    return *reinterpret_cast<const Pack<T, Count>*>(shared_ + skew_ + i * H::row_step + column);
  }

  static SHOAL_DEVICE T& entry(unsigned char* strip, int i, int j) {
    return *reinterpret_cast<T*>(strip + i * H::row_step + j * H::column_step);
  }

  SHOAL_DEVICE T formed(T entry, [[maybe_unused]] int row, [[maybe_unused]] unsigned column) const {
    if constexpr (K::form == Form::shifted) {
      const bool shifts = column < offset_of(order_);
      return shifts ? shift_(entry, column == offset_of(row)) : entry;
    } else {
      return entry;
    }
  }

  // In bytes, from one of A's columns or rows to the next.
  SHOAL_DEVICE Index pitch() const {
    using P = typename decltype(a_)::Stored;
    return (P::ld == open_ld ? arguments_.operands[K::At::a].ld : P::ld) * Index{size};
  }

  // Whether no piece of a strip passes the matrix's end. Copies that need no zeros take half the time of the
  // L1 pipe.
  static SHOAL_DEVICE bool is_whole(int first_row) {
    constexpr bool aligned = H::grain == 16 && K::n * size % 16 == 0;
    constexpr int spare_rows = H::row_step == size ? (16 - H::grain) / size : aligned ? 0 : 1;
    return (K::n % 8 == 0 && spare_rows == 0) || first_row + 8 + spare_rows <= K::n;
  }

  // A piece that passes the end of the matrix may pass that of its allocation. No such byte would be read,
  // but a memory checker cannot know.
  static SHOAL_DEVICE void copy_piece(unsigned char* to, const unsigned char* from, int count,
                                      bool in_last_run) {
    constexpr bool may_end_early = H::grain < 16 || K::n * size % 16 != 0;
    if (!may_end_early || !in_last_run || count % 16 == 0) return copy_piece_async(to, from, count);
    SHOAL_UNROLL
    for (int e = 0; e < 16 / size; ++e) {
      T& entry = reinterpret_cast<T*>(to)[e];
      if (e * size < count) {
        fetch_entry(entry, reinterpret_cast<const T*>(from)[e]);
      } else {
        entry = T{};
      }
    }
  }

  // Unless it is Whole, a copy stops at the end of its column or row, and fills the rest of its piece with
  // zeros.
  template <bool Whole>
  SHOAL_DEVICE void fetch_pieces(int thread, int first_row) const {
    const Index pitch = this->pitch();
    const auto* const a = reinterpret_cast<const unsigned char*>(a_.address());
    if constexpr (H::row_step == size) {
      constexpr int pieces = (8 * size + 16 - H::grain + 15) / 16;
      constexpr int period = 16 / H::grain;
      constexpr int columns = fetchers / pieces / period * period;
      const int j = static_cast<int>(static_cast<unsigned>(thread) / pieces);
      const int start =
          (thread - j * pieces) * 16 - (H::grain == 16 ? 0 : (skew_ + j * static_cast<int>(pitch)) & 15);
      const int count = Whole ? 16 : smaller(larger((K::n - first_row) * size - start, 0), 16);
      const unsigned char* const from =
          a + (j * pitch + (count > 0 ? first_row * size + start : -skew_ - j * pitch));
      unsigned char* const to = shared_ + skew_ + j * H::column_step + start;
      if (j >= columns || start >= 8 * size) return;
      SHOAL_UNROLL
      for (int more = 0; more < K::n; more += columns) {
        if (more + columns <= K::n || j + more < K::n) {
          copy_piece(to + more * H::column_step, from + more * pitch, count,
                     more + columns >= K::n && j + more == K::n - 1);
        }
      }
    } else {
      constexpr int length = K::n * size;
      SHOAL_UNROLL
      for (int i = 0; i < 8; ++i) {
        const bool exists = Whole || K::n % 8 == 0 || i < K::n % 8 || first_row + 8 <= K::n;
        const int start = thread * 16 - (H::grain == 16 ? 0 : (skew_ + i * static_cast<int>(pitch)) & 15);
        const unsigned char* const from = a + ((first_row + i) * pitch + start);
        SHOAL_UNROLL
        for (int more = 0; more < length + 16 - H::grain; more += 16 * fetchers) {
          const int left = length - start - more;
          if (left <= 0) continue;
          copy_piece(shared_ + skew_ + i * H::row_step + start + more, exists ? from + more : a - skew_,
                     Whole    ? 16
                     : exists ? smaller(left, 16)
                              : 0,
                     i == (K::n - 1) % 8 && first_row + 8 >= K::n);
        }
      }
    }
  }

  template <int Threads>
  SHOAL_DEVICE void fetch_entries(unsigned char* strip, int thread, int first_row, int rows) const {
    // A thread keeps to one row.
    constexpr int columns = Threads / 8;
    const int i = H::row_step == size ? thread % 8 : thread / columns;
    const int first = H::row_step == size ? thread / 8 : thread % columns;
    const auto row = a_.from(first_row + (i < rows ? i : 0), first);
    SHOAL_UNROLL_BY(H::grain > 0 || K::form == Form::assembled ? 1 : 4)
    for (int j = 0; first + j < K::n; j += columns) {
      T& to = entry(strip, i, first + j);
      if (i < rows) {
        row.fetch(to, 0, j);
      } else {
        to = T{};
      }
    }
  }

  SHOAL_DEVICE void fetch_sides(int thread, int first_row) const {
    constexpr bool by_rows = decltype(b_)::by_rows;
    SHOAL_UNROLL
    for (int more = 0; more < 8 * H::width; more += fetchers) {
      const int e = thread + more;
      if (e >= 8 * H::width) break;
      const int i = by_rows ? e / H::width : e % 8;
      const int j = by_rows ? e % H::width : e / 8;
      T& to = entry(shared_ + skew_, i, H::first_side + j);
      if (((K::padded || K::n % 8 != 0) && first_row + i >= order_) ||
          (K::many_rhs && j >= arguments_.nrhs)) {
        to = T{};
      } else if constexpr (K::assembles_rhs) {
        to = users_rhs<T>(users_data(arguments_), own_number<Own>(arguments_), first_row + i, j);
      } else {
        b_.fetch(to, first_row + i, j);
      }
    }
  }

  const Arguments& arguments_;
  decltype(unshifted_matrix<Fetcher>(*static_cast<const Arguments*>(nullptr))) a_;
  InMemory<Own, typename K::B> b_;
  typename ShiftChoice<K::form == Form::shifted>::Type shift_;
  int order_;
  unsigned char* shared_;
  int thread_;
  bool in_pieces_ = false;
  int skew_ = 0;  // the offset of A's first entry from a multiple of 16 bytes
};

}  // namespace shoal::device
