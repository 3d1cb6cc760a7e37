// What a family tells the planner of blocks about one of its problems.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "block/regions.hpp"
#include "dense/dense.hpp"
#include "method/config.hpp"

namespace shoal::generator {

/// Where a matrix is worked on if it does not fit shared memory.
enum class Residence {
  read_only,  // it is read where it lies
  whole,      // in the workspace (templates/block/residence.cuh)
  strips,     // it passes through in strips, and each panel is factored in the registers of the first warps
};

class BlockNeeds : public Dense {
 public:
  /// `file` is the device header that has a function named after the operation, with _block added.
  BlockNeeds(const Dense& dense, std::string file, Residence where)
      : Dense(dense), header(std::move(file)), residence(where) {}
  virtual ~BlockNeeds() = default;

  /// What it keeps in shared memory beside the tile of the matrix.
  [[nodiscard]] virtual std::vector<Region> regions(const BlockConfig& config) const = 0;

  /// For a matrix that is on chip. The panels are a chain that only other systems can overlap, so the fewer
  /// of those fit, the more warps each needs.
  [[nodiscard]] virtual int warps() const {
    if (n <= (real_bytes(type) == 8 ? 42 : 64)) return 1;
    return n <= 72 && matrix_bytes() <= 50'000 ? 2 : matrix_bytes() <= 80'000 ? 4 : 8;
  }

  /// That hold the matrix, on chip or in the workspace.
  [[nodiscard]] virtual int matrix_entries(const BlockConfig& /*config*/) const { return n * (rows | 1); }

  /// Further members of the kernel's struct.
  [[nodiscard]] virtual std::string constants_for(const BlockConfig& /*config*/) const { return {}; }

  /// That a thread has in its registers.
  [[nodiscard]] virtual int entries(const BlockConfig& config) const {
    return (config.slots + 1) * config.panel_width;
  }

  /// The warps that hold the first panel of Residence::strips.
  [[nodiscard]] int panel_warps(int slots) const {
    return residence == Residence::strips ? divide_up(n, 32 * slots) : 1;
  }

  /// Whether the right-hand sides can ride with the matrix, rather than pass by finished factors.
  [[nodiscard]] bool carries_rhs(const BlockConfig& config) const {
    return solves() && config.strip == n && !takes_rhs_in_turn();
  }

  std::string header;
  Residence residence;
  /// Whether it works by updates of a panel's rank, which can use the tensor cores.
  bool updates_by_panels = residence != Residence::read_only;
  /// Whether it works out an inverse, BlockConfig::inverse_rows rows at a time beside the matrix.
  bool forms_inverse = inverts();
};

}  // namespace shoal::generator
