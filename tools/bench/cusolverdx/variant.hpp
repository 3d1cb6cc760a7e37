#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "problem/signature.hpp"
#include "target.hpp"

namespace shoal::bench::dx {

/// Who solves a system. A thread's private copy is in registers as far as the compiler can keep it there.
enum class Team { block, thread, thread_on_copy };

/// What a block keeps of one operand in shared memory.
struct Region {
  std::string_view name;
  std::int64_t stride = 0;  // in elements, from one system to the next
  std::int64_t offset = 0;  // in bytes
  std::int64_t end = 0;
};

/// One way to run cuSolverDx on a problem.
struct Variant {
  generator::Problem problem;
  generator::Target target;
  Team team = Team::block;
  std::int64_t threads = 0;  // in a block; none leaves the choice to cuSolverDx
  std::int64_t systems = 0;  // likewise
  std::int64_t ld = 0;       // of A in shared memory
  std::int64_t work = 0;     // the elements of workspace that one call needs

  [[nodiscard]] bool has(std::string_view operand) const {
    return signature_of(problem).find(operand) != nullptr;
  }
  [[nodiscard]] bool spectral() const { return has("w") || has("s"); }
  /// Of V in shared memory, which is padded if A is.
  [[nodiscard]] std::int64_t ld_v() const { return ld == rows_of(problem) ? problem.n() : problem.n() | 1; }

  [[nodiscard]] std::vector<Region> regions() const {
    const std::int64_t n = problem.n();
    const std::int64_t k = std::min(rows_of(problem), n);
    const int element = generator::element_bytes(problem.type());
    std::vector<Region> all;
    const auto add = [&](std::string_view name, std::int64_t size, int bytes, std::int64_t copies) {
      // An odd stride puts the systems of a warp's threads in different banks. A block's must be packed.
      const std::int64_t stride = team == Team::block || size == 0 ? size : size | 1;
      const std::int64_t offset = all.empty() ? 0 : all.back().end;
      all.push_back({name, stride, offset, offset + (copies * stride * bytes + 15) / 16 * 16});
    };
    add("a", ld * n, element, systems);
    if (spectral()) {
      add("values", k, generator::real_bytes(problem.type()), systems);
      add("u", has("u") ? ld * k : 0, element, systems);
      add("v", has("u") ? ld_v() * k : 0, element, systems);
      add("work", team == Team::thread_on_copy ? 0 : work, element, team == Team::block ? 1 : systems);
    } else {
      add("b", has("b") ? n * problem[generator::field::nrhs] : 0, element, systems);
      add("pivots", n, sizeof(std::int32_t), systems);
    }
    return all;
  }

  [[nodiscard]] std::int64_t shared_bytes() const { return regions().back().end; }
};

}  // namespace shoal::bench::dx
