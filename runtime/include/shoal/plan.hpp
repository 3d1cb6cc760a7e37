#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include <shoal/arguments.hpp>
#include <shoal/descriptors.hpp>
#include <shoal/stream.hpp>

namespace shoal {

namespace detail {
class EngineState;
struct PlanState;
}  // namespace detail

/// Where a plan's kernel came from.
enum class Origin { memory, disk, compiler };

/// What a plan is. An empty problem (n = 0) has no kernel, and zeros here.
struct PlanInfo {
  std::string problem;  ///< The text form.
  std::string kernel;   ///< The name that a profiler shows.
  Algorithm algorithm = Algorithm::automatic;
  int lanes = 0;         ///< Threads that hold one system.
  int threads = 0;       ///< Threads in a block.
  int shared_bytes = 0;  ///< Shared memory of a block.
  int registers = 0;     ///< Of a thread; 0 on the host back end.
  Origin origin = Origin::memory;
  /// Device memory that the plan uses beyond the operands, whatever the batch. Other plans may share it.
  std::int64_t workspace_bytes = 0;
  Type type = Type::f64;
};

/// One system's part of an operand that a plan takes. In a mixed batch the sizes are the largest system's.
struct OperandInfo : OperandField {
  ElementType type = ElementType::f64;
  Layout layout = {};
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool read = false;  ///< So is an output that a mask may leave as it was, or that beta scales.
  bool written = false;
  bool optional = false;
};

/// A compiled, loaded kernel for one problem. Immutable, cheap to copy, safe to run from many threads,
/// and free to outlive its engine. The last plan that needs some device memory frees it, which waits for the
/// device's queued work.
class Plan {
 public:
  /// Checks the arguments and queues the work on the stream. The host back end finishes before it returns.
  void run(const Arguments& arguments, Stream stream = {}) const;

  /// Several separate batches, all checked before any is queued, with the results of running them in turn. A
  /// product takes up to 16 in one launch, so its arrays of pointers must not lead to another batch's output.
  void run_all(std::span<const Arguments> batches, Stream stream = {}) const;

  [[nodiscard]] PlanInfo info() const;
  /// The operands that it takes, apart from info and failures.
  [[nodiscard]] std::span<const OperandInfo> operands() const;

 private:
  friend class detail::EngineState;
  friend class Group;
  Plan(std::shared_ptr<const detail::PlanState> state, Origin origin);

  std::shared_ptr<const detail::PlanState> state_;
  Origin origin_;
};

}  // namespace shoal
