// The systems that a block has in hand, up to K::group of them, and what it keeps of each: a real band in
// shared memory, and for each of K::sides a basis and a log of rotations in the workspace.
#pragma once

#include "base/options.cuh"
#include "base/rotation.cuh"
#include "block/block.cuh"

namespace shoal::device {

// Rotations are found, logged and applied in chunks of so many.
constexpr int chunk_turns = 4;

template <class Real>
struct alignas(16) Chunk {
  Rotation<Real> turns[chunk_turns];
};

// An element in the workspace, which a single access can take even if it is complex.
template <class T>
struct alignas(sizeof(T)) Whole {
  T value;
};

struct Progress {
  Index system;
  unsigned size;  // for its Level
  int sweeps;
  int logged;  // chunks
  int info;
  bool iterates;
  bool negative;  // the determinant of its reflections
};

template <class K>
class Group {
  using T = typename K::Element;
  using Real = RealOf<T>;

 public:
  // Those of a sweep over the whole band.
  static constexpr int chunks = (K::n + chunk_turns - 1) / chunk_turns;

  // The blocks divide the launch's systems evenly.
  SHOAL_DEVICE Group(const Block<K>& own, const Arguments& given, void* slot)
      : block(own),
        arguments(given),
        slot_(static_cast<unsigned char*>(slot)),
        next_(start_of(block_index())),
        end_(start_of(block_index() + 1)) {}

  // Takes the next systems that the mask leaves in, if there are any. Of those that share a matrix, the first
  // stands for all.
  SHOAL_DEVICE bool gather() {
    SHOAL_UNROLL_BY(1)
    for (count = 0; count < K::group && next_ < end_;) {
      const auto span = static_cast<int>(smaller<Index>(end_ - next_, smaller(K::group - count, warp_lanes)));
      const bool takes = block.lane < span && is_wanted<K>(arguments, next_ + block.lane);
      const unsigned takers = warp_votes(takes);
      if (takes && block.warp == 0)
        progress(count + count_ones(takers & ((1U << block.lane) - 1))).system = next_ + block.lane;
      count += count_ones(takers);
      next_ += span;
    }
    if constexpr (K::shares_matrix) {
      count = smaller(count, 1);
      next_ = end_;
    }
    Block<K>::barrier();
    return count > 0;
  }

  // Of the block's systems.
  SHOAL_DEVICE Index end() const { return end_; }

  SHOAL_DEVICE Progress& progress(int own) const {
    return block.template region<typename K::Progresses, Progress[K::group]>()[own];
  }
  SHOAL_DEVICE Level<Real> level(int own) const { return Level<Real>(progress(own).size); }
  SHOAL_DEVICE bool failed(int own) const { return progress(own).info != 0 || !level(own).finite(); }

  // The band's diagonal, and the entries beside it, of which the last is 0.
  SHOAL_DEVICE Real* d(int own) const {
    return block.template region<typename K::Bands, Real[K::group][2 * K::n + 1]>()[own];
  }
  SHOAL_DEVICE Real* e(int own) const { return d(own) + K::n; }

  // Side 0 has K::m rows and side 1 has K::n. Both are column-major, with rows to spare.
  static SHOAL_DEVICE int ld(int side) { return side == 0 ? K::left_ld : K::right_ld; }
  SHOAL_DEVICE Whole<T>* basis(int own, int side) const {
    return reinterpret_cast<Whole<T>*>(slot_ + own * K::system_bytes) + side * K::left_ld * K::n;
  }
  SHOAL_DEVICE Chunk<Real>* log(int own, int side) const {
    return reinterpret_cast<Chunk<Real>*>(slot_ + own * K::system_bytes + K::bases_bytes) +
           side * K::log_chunks;
  }
  SHOAL_DEVICE Whole<T>* near_patches() const {
    return reinterpret_cast<Whole<T>*>(block.shared + K::Work::offset + K::near_offset);
  }
  SHOAL_DEVICE Whole<T>* far_patches() const {
    return reinterpret_cast<Whole<T>*>(slot_ + K::group * K::system_bytes);
  }

  // What a phase works out from this stays in that phase. The compiler would otherwise move it to the start,
  // and keep it in registers through the others.
  SHOAL_DEVICE int thread() const { return static_cast<int>(settled(block.thread) % K::threads); }

  // Shares the numbers below `end` among the threads.
  template <class Visit>
  SHOAL_DEVICE void each(int end, Visit visit) const {
    SHOAL_UNROLL_BY(1)
    for (int i = thread(); i < end; i += K::threads) visit(i);
  }

  const Block<K>& block;
  const Arguments& arguments;
  int count = 0;

 private:
  SHOAL_DEVICE Index start_of(int number) const {
    return arguments.first + (arguments.end - arguments.first) * number / block_count();
  }

  unsigned char* slot_;
  Index next_;
  Index end_;
};

}  // namespace shoal::device
