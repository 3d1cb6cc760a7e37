#pragma once

#include <cstdint>
#include <string>

#include "problem/problem.hpp"
#include "target.hpp"

namespace shoal::bench::dx {

/// Who solves a system. A thread's private copy is in registers as far as the compiler can keep it there.
enum class Team { block, thread, thread_on_copy };

/// One way to run cuSolverDx on a problem.
struct Variant {
  generator::Problem problem;
  generator::Target target;
  Team team = Team::block;
  std::int64_t threads = 0;  // in a block; none leaves the choice to cuSolverDx
  std::int64_t systems = 0;  // likewise
  std::int64_t ld = 0;       // of A in shared memory

  [[nodiscard]] bool solves() const { return problem.has(generator::field::b); }

  // An odd stride puts the systems of a warp's threads in different banks. A block's must be packed.
  [[nodiscard]] std::int64_t stride(std::int64_t size) const { return team == Team::block ? size : size | 1; }
  [[nodiscard]] std::int64_t a_stride() const { return stride(ld * problem.n()); }
  [[nodiscard]] std::int64_t b_stride() const {
    return solves() ? stride(problem.n() * problem[generator::field::nrhs]) : 0;
  }

  [[nodiscard]] std::int64_t bytes(std::int64_t elements) const {
    return (systems * elements * generator::element_bytes(problem.type()) + 15) / 16 * 16;
  }
  [[nodiscard]] std::int64_t b_offset() const { return bytes(a_stride()); }
  [[nodiscard]] std::int64_t pivots_offset() const { return b_offset() + bytes(b_stride()); }
  [[nodiscard]] std::int64_t shared_bytes() const { return pivots_offset() + systems * problem.n() * 4; }
};

}  // namespace shoal::bench::dx
