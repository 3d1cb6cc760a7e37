// What a call of a problem must be. It is worked out when planning, since a run has no time to.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <vector>

#include <shoal/arguments.hpp>

#include "base/arguments.cuh"
#include "problem/signature.hpp"

namespace shoal::detail {

struct Role : generator::Shape {
  Operand Arguments::*member = nullptr;
  // The positions of the operands that may_be and goes_with name, if the problem has them.
  std::optional<std::size_t> replaces = {};
  std::optional<std::size_t> partner = {};
};

struct Contract {
  Contract() = default;
  explicit Contract(const generator::Problem& checked);

  generator::Problem problem;
  std::vector<Role> roles;                       // in the order in which kernels take them
  std::bitset<std::size(operand_fields)> takes;  // whether each of those has a role
  bool info = false;
  std::optional<generator::ScalarUse> alpha;
  std::optional<generator::ScalarUse> beta;
  int nrhs = 1;
  int length = 0;
  std::int64_t lines = 1;
  std::int64_t data_bytes = 0;  // unless it is 0, the matrix is assembled
  bool consumes = false;
};

/// An item for each of a contract's roles.
template <class Item>
using PerOperand = std::array<Item, device::max_operands>;

}  // namespace shoal::detail
