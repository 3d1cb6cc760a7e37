// The data that kernels are timed on, by the benchmark and by `shoal tune`. All work is on the default
// stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "arena.hpp"
#include "batch.hpp"
#include "reference.hpp"

namespace shoal::bench {

using reference::ratio_limit;

/// A problem's batches. A large one fills the arena; small ones take turns in it, so that none is in the L2
/// cache. The family's reference draws a prime number of systems, which are repeated to a batch's end.
class Workload {
 public:
  Workload(Arena& arena, const generator::Problem& problem, std::optional<std::int64_t> batch, int repeats);

  [[nodiscard]] std::int64_t batch() const { return batches_.front().count; }

  [[nodiscard]] double bytes_per_system() const { return batches_.front().bytes_per_system(); }

  struct Timing {
    double seconds = 0;  // for one batch, or the part of it that was run
    /// Of every output of some systems, from the batch's first to its last. Under ratio_limit if all are
    /// right.
    double worst_ratio = 0;
  };

  /// Times a solver, and judges what it left. An in-place one gets fresh inputs before every run, and finds
  /// each also in the output that may replace it, as B in X. It is another library's, and is held only to
  /// what every library gives. With `systems`, only so many from a batch's start are run and judged.
  /// `prepare` comes before each run, and is not timed.
  [[nodiscard]] Timing time(const std::function<void(const Batch&)>& solver, bool in_place,
                            std::optional<std::int64_t> systems = {},
                            const std::function<void(const Batch&)>& prepare = {}) const;

  /// How many systems keep a solver busy for about so long. They are enough to fill a card, or else the whole
  /// batch.
  [[nodiscard]] std::int64_t systems_for(double seconds, const std::function<void(const Batch&)>& solver,
                                         bool in_place) const;

  /// Fills in the pointer arrays of every operand, which an in-place solver reads.
  void make_pointers() const;

 private:
  void place(const Batch& shapes, std::int64_t turns);
  void fill();
  void restore(bool in_place) const;
  void wipe() const;
  [[nodiscard]] Batch leading(int turn, std::optional<std::int64_t> systems) const;
  [[nodiscard]] double worst_ratio(const Batch& batch, bool strict) const;

  Arena& arena_;
  std::vector<Batch> batches_;                        // each operand's follow each other in memory
  std::map<std::string_view, std::byte*> originals_;  // of the inputs, for all batches
  reference::Batch systems_;
  int repeats_;
};

}  // namespace shoal::bench
