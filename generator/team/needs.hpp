// What a family tells the planner of teams about one of its problems.
//
// The thresholds here and in the families come from timing the candidates on an H100 (`shoal_bench
// --candidates`). They rest on the sizes of the register file and of a memory sector, which all supported
// cards share.
#pragma once

#include <string>
#include <vector>

#include "dense/dense.hpp"
#include "method/config.hpp"
#include "rounding.hpp"

namespace shoal::generator {

/// The most bytes of a matrix that leave a thread's 255 registers some room to work in.
inline constexpr int thread_bytes = 13 * 13 * 4;

/// Shared memory that a team works in, whether or not its operands are staged.
struct TeamScratch {
  bool work = false;        // K::Work: room for the matrix, which is A's own tile if it has one
  int further_columns = 0;  // in both
  bool marks = false;       // K::Marks: a byte for each row
};

class TeamNeeds : public Dense {
 public:
  /// `file` is the device header that has a function named after the operation.
  TeamNeeds(const Dense& dense, std::string file);
  virtual ~TeamNeeds() = default;

  /// Whether these are the fewest lanes that leave room for enough warps, or more.
  [[nodiscard]] virtual bool lanes_suffice(int lanes) const = 0;
  /// Those of the matrix, in each thread.
  [[nodiscard]] virtual int entries(int lanes) const { return slots(lanes) * n; }
  /// Whether one thread beats lanes, for an order within thread_limit.
  [[nodiscard]] virtual bool quick_in_thread() const;
  /// Whether lanes beat a block, for an order within lanes_limit.
  [[nodiscard]] virtual bool beats_block(const Target& /*target*/) const { return true; }

  /// Whether the matrix gains from passing through shared memory. Unless its layout settles that, it asks one
  /// of the next two.
  [[nodiscard]] virtual bool stages_matrix(int lanes) const;
  [[nodiscard]] virtual bool stages_in_thread() const;
  [[nodiscard]] virtual bool stages_in_lanes(int lanes) const;
  /// In a block, unless the matrix is tiny or interleaved.
  [[nodiscard]] virtual int usual_threads(int lanes) const;
  [[nodiscard]] virtual TeamScratch scratch(int /*lanes*/) const { return {}; }

  /// Sets steps_per_loop and retires, from the lanes.
  virtual void refine(TeamConfig& /*config*/) const {}
  /// For a card on which double precision is bound by its arithmetic: changes a team of lanes to the one that
  /// does the least of it, and returns whether the family knows which that is.
  virtual bool spare_arithmetic(TeamConfig& /*config*/) const { return false; }
  /// Teams worth timing whose lanes are not a power of two.
  [[nodiscard]] virtual std::vector<int> odd_widths() const { return {}; }
  /// Other refinements worth timing.
  [[nodiscard]] virtual std::vector<TeamConfig> variations(const TeamConfig& /*usual*/) const { return {}; }
  [[nodiscard]] virtual std::string constants_for(const TeamConfig& /*config*/) const { return {}; }

  /// The rows that each thread holds.
  [[nodiscard]] int slots(int lanes) const { return divide_up(rows, lanes); }
  /// That a system's entries take in each thread, with its right-hand sides.
  [[nodiscard]] int data_registers(int lanes) const;
  [[nodiscard]] bool interleaved() const { return a.kind() == Layout::Kind::interleaved; }
  /// Whether the rows of one column, which a team's lanes load together, are neighbours in memory.
  [[nodiscard]] bool lanes_coalesce() const;
  /// For beats_block: whether a block would not have the FP64 tensor cores, or n is at most `last_order`.
  [[nodiscard]] bool beats_tensor_cores(const Target& target, int last_order) const;

  std::string header;
  int thread_limit = 0;   // the largest n for one thread
  int lanes_limit = 32;   // and for lanes
  int thread_room = 132;  // the most data_registers with which one thread is quick
  bool streams = false;   // a team holds the right-hand sides, and passes the matrix by them
};

/// For a solve that only substitutes through stored triangles (templates/team/triangles.cuh).
class SubstitutionNeeds : public TeamNeeds {
 public:
  SubstitutionNeeds(const Dense& dense, std::string file);

  [[nodiscard]] int entries(int lanes) const override;
  [[nodiscard]] bool lanes_suffice(int lanes) const override;
  [[nodiscard]] bool beats_block(const Target& target) const override;
  [[nodiscard]] bool stages_in_lanes(int lanes) const override { return lanes < 32 || is_complex(type); }
  void refine(TeamConfig& config) const override;

 private:
  /// The columns or rows of streamed factors that a team loads together.
  [[nodiscard]] int chunk(int lanes) const;
};

}  // namespace shoal::generator
