// What the shapes of A and B ask `solve` to do, and how that is cut into chunks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <shoal/lu.hpp>

#include "array_files.hpp"

namespace shoal::command {

/// About how many elements of A, B and X together are in memory at a time.
inline constexpr std::int64_t default_chunk_elements = std::int64_t{1} << 19;

/// Of the systems that Shoal's own kernels solve.
std::int64_t max_order();

struct JobOptions {
  std::optional<std::int64_t> blocks = {};  // from 1 to max_order()
  Algorithm algorithm = Algorithm::automatic;
  std::int64_t chunk_elements = default_chunk_elements;
  bool large = false;  // whether shoal::large is to solve systems of any order
};

struct Job {
  std::int64_t batch = 0;
  std::int64_t nrhs = 0;
  bool blocks = false;  // whether the systems are the diagonal blocks of one matrix
  bool large = false;   // whether shoal::large solves them, one by one; there are then no chunks
  Shape x_shape;
  Index a_extents = {};
  Index b_extents = {};  // X's too
  std::int64_t chunk_systems = 0;
  Gesv chunk;  // its nrhs is the width of a chunk

  /// The order of a system without its padding.
  [[nodiscard]] std::int64_t order_of(std::int64_t system) const {
    return blocks ? std::min(chunk.n, a_extents[1] - system * chunk.n) : chunk.n;
  }

  /// Where a chunk lies in B and X.
  [[nodiscard]] ArraySlice b_slice(std::int64_t first_system, std::int64_t systems,
                                   std::int64_t first_column) const;
};

/// Refuses shapes that do not fit together, and problems that the library would refuse. `b` may be null.
Job make_job(const ArrayInfo& a, const ArrayInfo* b, const JobOptions& options);

inline bool makes_factors(Algorithm algorithm) {
  return algorithm != Algorithm::cramer && algorithm != Algorithm::huard;
}

}  // namespace shoal::command
