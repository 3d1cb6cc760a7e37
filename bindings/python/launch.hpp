// What Python and XLA both run: a plan on arrays that are known by their addresses.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <shoal/shoal.hpp>

namespace shoal::python {

/// A place is a GPU's ordinal, or -1 for the host back end. Each has one engine and one group, for good.
const Engine& engine_at(int place);
const Group& group_at(int place);

/// A member of Arguments, with its batch stride and any leading dimension that its layout leaves open.
using NamedOperand = std::tuple<std::string, std::optional<std::int64_t>, std::optional<std::int64_t>>;

/// A plan with all of its arguments but the batch and the addresses.
class Launch {
 public:
  /// With a group, the arrays are in host memory and are streamed to the engine's device.
  Launch(const Engine& engine, std::optional<Group> group, const std::string& problem,
         const std::vector<NamedOperand>& operands, std::optional<double> alpha);

  /// There is an address for each operand. `failures` is that of a counter, or 0.
  void run(std::int64_t batch, std::span<const std::uintptr_t> addresses, std::uintptr_t stream,
           std::uintptr_t failures) const;

 private:
  struct Slot {
    const OperandInfo* operand = nullptr;  // null for info, which is no operand
    std::optional<std::int64_t> stride = {};
    std::optional<std::int64_t> ld = {};
  };

  Plan plan_;
  std::optional<Group> group_;
  Scalar alpha_;
  std::vector<Slot> slots_;
};

}  // namespace shoal::python
