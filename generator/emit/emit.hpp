// A problem's source, and what its launches must know of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "method/config.hpp"
#include "problem/problem.hpp"

namespace shoal::generator {

/// The blocks share out the systems of one batch. The kernel takes device::Arguments.
struct BySystems {
  int systems = 1;  // in each block
  /// Each block takes systems in turn, so no more are started than can run at once.
  bool resident = false;
  /// If it is not 0, a resident block's turn is this many right-hand sides, of whichever systems.
  int turn_columns = 0;
  /// If it is not 0, blocks may also divide a system's right-hand sides, into slices at least this wide.
  int slice_columns = 0;

  friend bool operator==(const BySystems&, const BySystems&) = default;
};

/// The blocks share out the turns of several batches, each with two inputs and then an output. The kernel
/// takes device::Batches.
struct ByTurns {
  int systems = 1;     // in each turn
  int tiles = 1;       // the turns that cover their output
  bool keeps = false;  // a block keeps an input on chip, and takes several turns

  friend bool operator==(const ByTurns&, const ByTurns&) = default;
};

/// One kernel.
struct Entry {
  std::string name;
  int threads = 0;
  int shared_bytes = 0;
  std::optional<int> shared_percent = {};  // of the most that a multiprocessor can take from its L1 cache
  std::int64_t workspace_bytes = 0;        // for each block that is running
  std::variant<BySystems, ByTurns> sharing = {};

  friend bool operator==(const Entry&, const Entry&) = default;
};

/// One translation unit, which includes device headers, and its first kernel.
struct Source : Entry {
  std::string text;
  bool bounds_blocks = false;  // its launch bounds say how many must fit a multiprocessor
  /// If it is not empty, the same with looser bounds, for when `text` has more than `most_stack` bytes of
  /// stack.
  std::string roomier_text = {};
  int most_stack = 0;
  /// The kernels that follow the first, all BySystems. A batch passes through them in chunks.
  std::vector<Entry> later = {};
  /// For each system of a chunk, in which one kernel leaves its results for the next. A multiple of 16.
  std::int64_t handed_bytes = 0;

  friend bool operator==(const Source&, const Source&) = default;
};

/// Needs a problem from work_of.
Source emit(const Problem& problem, const Config& config);

}  // namespace shoal::generator
