// Applies the logs of a group to its bases. Rotations are real and work along rows, so the real and the
// imaginary part of each row are jobs apart. A crew of K::crew lanes takes K::crew_slots of those in each
// lane.
#pragma once

#include "spectral/group.cuh"

namespace shoal::device {

template <class K>
class Crew {
  using T = typename K::Element;
  using Real = RealOf<T>;
  using Members = Team<K::crew>;
  static constexpr int n = K::n;
  static constexpr int parts = Parts<T>::count;
  static constexpr int height = K::crew * K::crew_slots;
  static constexpr int sweep_chunks = Group<K>::chunks;

  // The log passes through a ring in shared memory, which is topped up whenever so many chunks have been
  // read. What was asked for the time before has then arrived, and lasts until the next.
  static constexpr int period = K::ring_chunks / 2 - sweep_chunks;
  static_assert(period > 0);
  struct alignas(16) Word {
    Rotation<Real> turns[16 / sizeof(Rotation<Real>)];
  };
  static constexpr int chunk_words = sizeof(Chunk<Real>) / sizeof(Word);
  static constexpr int ring_words = K::ring_chunks * chunk_words;
  // The ring's start is repeated after its end, so that a sweep never has to go round. One more word puts the
  // crews of a warp in different banks.
  static constexpr int repeated_words = (sweep_chunks - 1) * chunk_words;
  using Rings = Word[K::threads / K::crew][ring_words + repeated_words + 1];

 public:
  // If sends(side), the rows go to send(crew, own, side) instead of back to their basis.
  template <class Sends, class Send>
  static SHOAL_DEVICE void replay(const Group<K>& group, Sends sends, Send send) {
    const int left = group.count * pieces(K::m);
    const int jobs = K::sides == 1 ? left : left + group.count * pieces(n);
    SHOAL_UNROLL_BY(1)
    for (int first = group.block.warp * Members::in_a_warp; first < jobs; first += K::threads / K::crew) {
      const int job = smaller(first + group.block.lane / K::crew, jobs - 1);
      const int side = K::sides == 1 || job < left ? 0 : 1;
      const int own = side == 0 ? job / pieces(K::m) : (job - left) / pieces(n);
      const int piece = side == 0 ? job % pieces(K::m) : (job - left) % pieces(n);
      const bool live = first + group.block.lane / K::crew < jobs;
      const int length = live ? group.progress(own).logged : 0;
      if (!warp_any(length > 0 || sends(side))) continue;
      Crew crew(group, own, side, piece, length);
      crew.run();
      if (live && sends(side)) {
        send(crew, own, side);
      } else if (length > 0) {
        each_held([&](int r, int j) { crew.in_basis(r, j) = crew.held_[j][r]; });
      }
    }
  }

  // Counts real and imaginary parts apart.
  SHOAL_DEVICE int row(int r) const { return first_row_ + r * K::crew; }

  // The first columns converge first, so they are the ones to stay behind if the registers are too few.
  SHOAL_DEVICE Real& entry(int r, int j) { return j < K::columns_outside ? in_basis(r, j) : held_[j][r]; }

 private:
  static SHOAL_CONSTEXPR int pieces(int rows) { return (rows * parts + height - 1) / height; }

  SHOAL_DEVICE Crew(const Group<K>& group, int own, int side, int piece, int length)
      : length_(length),
        first_row_(piece * height + Members::lane()),
        ld_(parts * Group<K>::ld(side)),
        basis_(reinterpret_cast<Real*>(group.basis(own, side)) + first_row_),
        log_(reinterpret_cast<const Word*>(group.log(own, side))),
        ring_(group.block.template region<typename K::Work, Rings>()[group.thread() / K::crew]) {}

  SHOAL_DEVICE void run() {
    warp_barrier();
    top_up(0);
    each_held([&](int r, int j) { held_[j][r] = in_basis(r, j); });
    await_copies();
    warp_barrier();
    SHOAL_UNROLL_BY(1)
    for (int done = 0, due = period; warp_any(done < length_);) {
      if (done < length_) done += sweep(static_cast<unsigned>(done) % K::ring_chunks);
      if (!warp_any(done >= due)) continue;
      await_copies();
      warp_barrier();
      top_up(done);
      due = done + period;
    }
  }

  SHOAL_DEVICE Real& in_basis(int r, int j) const { return basis_[j * ld_ + r * K::crew]; }

  template <class Visit>
  static SHOAL_DEVICE void each_held(Visit visit) {
    SHOAL_UNROLL
    for (int j = K::columns_outside; j < n; ++j) {
      SHOAL_UNROLL
      for (int r = 0; r < K::crew_slots; ++r) visit(r, j);
    }
  }

  SHOAL_DEVICE void top_up(int done) {
    const int end = smaller(length_, done + K::ring_chunks) * chunk_words;
    SHOAL_UNROLL_BY(2)
    for (int i = fetched_ + Members::lane(); i < end; i += K::crew) {
      const unsigned place = static_cast<unsigned>(i) % ring_words;
      copy_async(ring_ + place, log_ + i);
      if (place < repeated_words) copy_async(ring_ + ring_words + place, log_ + i);
    }
    fetched_ = end;
  }

  // Returns its chunks.
  SHOAL_DEVICE int sweep(int place) {
    const Chunk<Real>* const ring = reinterpret_cast<const Chunk<Real>*>(ring_) + place;
    const auto chunks = static_cast<int>(high_word(ring->turns[0].c));
    SHOAL_UNROLL
    for (int number = 0; number < sweep_chunks; ++number) {
      if (number > 0 && number == chunks) break;
      const Chunk<Real> chunk = ring[number];
      SHOAL_UNROLL
      for (int turn = 0; turn < chunk_turns; ++turn) {
        const int j = (sweep_chunks - number) * chunk_turns - 1 - turn;
        SHOAL_UNROLL
        for (int r = 0; r < (j < n - 1 ? K::crew_slots : 0); ++r)
          rotate(chunk.turns[turn], entry(r, j), entry(r, j + 1));
      }
    }
    return chunks;
  }

  // y has just been made, so it comes last.
  static SHOAL_DEVICE void rotate(const Rotation<Real>& turn, Real& x, Real& y) {
    const Real old_x = x;
    const Real old_y = y;
    x = combination(old_y, -turn.s, old_x, turn.c);
    y = combination(old_y, turn.c, old_x, turn.s);
  }

  int length_;  // in chunks
  int first_row_;
  int ld_;
  Real* basis_;
  const Word* log_;
  Word* ring_;
  int fetched_ = 0;  // words
  Real held_[n][K::crew_slots];
};

}  // namespace shoal::device
