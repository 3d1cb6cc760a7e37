// Plans from the text form.
#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "handle.hpp"
#include "operands.hpp"

namespace shoal::c {
namespace {

// The struct has its operands in the order of operand_fields, in runs that its other fields separate.
constexpr std::size_t offset_of_operand(std::size_t index) {
  constexpr std::size_t gaps[][2] = {
      {0, offsetof(shoalArguments_t, a)},
      {offsetof(shoalArguments_t, info), offsetof(shoalArguments_t, factors)},
      {offsetof(shoalArguments_t, data), offsetof(shoalArguments_t, data_bytes) + sizeof(std::size_t)},
      {offsetof(shoalArguments_t, lds), offsetof(shoalArguments_t, lds) + sizeof(void*)}};
  std::size_t offset = index * sizeof(shoalOperand_t);
  for (const auto& [start, end] : gaps) offset += offset >= start ? end - start : 0;
  return offset;
}
static_assert(offset_of_operand(std::size(operand_fields)) == sizeof(shoalArguments_t),
              "each row of operand_fields has a field in shoalArguments_t");

// The caller's struct, which may be from an earlier or a later release, as this release's.
shoalArguments_t current_form(const shoalArguments_t& given) {
  constexpr std::size_t first_size = offsetof(shoalArguments_t, beta) + sizeof(void*);
  constexpr std::size_t largest_size = 4096;
  const std::size_t size = given.size;
  if (size < first_size || size > largest_size || size % alignof(shoalArguments_t) != 0)
    refuse("arguments.size is " + std::to_string(size) + ", but must be sizeof(shoalArguments_t)");
  const std::size_t known = std::min(size, sizeof given);
  const std::span unknown(reinterpret_cast<const char*>(&given) + known, size - known);
  if (std::ranges::any_of(unknown, [](char byte) { return byte != 0; }))
    refuse("arguments sets a field that only a later release of Shoal has");
  shoalArguments_t current{};
  std::memcpy(&current, &given, known);
  return current;
}

}  // namespace

/// What a plan's untyped arguments point to.
class Signature {
 public:
  explicit Signature(const Plan& plan) : type_(plan.info().type) {
    for (const OperandInfo& operand : plan.operands()) {
      const auto* field = std::ranges::find(operand_fields, operand.name, &OperandField::name);
      pointees_.at(field - operand_fields) = {operand.type, operand.layout.kind() == Layout::Kind::pointers,
                                              operand.layout.ld() == Layout::open};
    }
  }

  /// An operand that the plan does not take is passed on too, for the plan to refuse.
  [[nodiscard]] Arguments typed(const shoalArguments_t& given) const {
    Arguments arguments{.batch = given.batch,
                        .info = given.info,
                        .failures = given.failures,
                        .alpha = typed_scalar(type_, given.alpha),
                        .beta = typed_scalar(type_, given.beta),
                        .data = {given.data, given.data_bytes}};
    const std::int64_t* next_ld = given.lds;
    for (std::size_t i = 0; i < pointees_.size(); ++i) {
      shoalOperand_t operand;
      std::memcpy(&operand, reinterpret_cast<const char*>(&given) + offset_of_operand(i), sizeof operand);
      std::optional<std::int64_t> stride;
      if (operand.stride != 0) stride = operand.stride == SHOAL_STRIDE_SHARED ? 0 : operand.stride;
      std::optional<std::int64_t> ld;
      if (pointees_[i].open && next_ld != nullptr) ld = *next_ld++;
      arguments.*operand_fields[i].member =
          typed_operand(pointees_[i].element, operand.data, pointees_[i].indirect, stride, ld);
    }
    if (given.lds != nullptr && next_ld == given.lds)
      refuse("lds is given, but no layout of the plan is open");
    return arguments;
  }

 private:
  struct Pointee {
    ElementType element = ElementType::f64;
    bool indirect = false;
    bool open = false;
  };

  Type type_;
  std::array<Pointee, std::size(operand_fields)> pointees_;
};

}  // namespace shoal::c

using shoal::c::guarded;
using shoal::c::required;

struct shoalPlan {
  shoal::Plan plan;
  shoal::c::Signature signature;
};

shoalStatus_t shoalPlanCreate(shoalHandle_t handle, const char* problem, shoalPlan_t* plan) {
  return guarded(__func__, [&] {
    required("plan", plan) = nullptr;
    const shoal::Plan made = shoal::c::opened(handle).engine.plan(&required("problem", problem));
    *plan = new shoalPlan{made, shoal::c::Signature(made)};
  });
}

shoalStatus_t shoalPlanRun(shoalPlan_t plan, const shoalArguments_t* arguments, shoalStream_t stream) {
  return guarded(__func__, [&] {
    const shoalPlan& own = required("plan", plan, SHOAL_STATUS_NOT_INITIALIZED);
    own.plan.run(own.signature.typed(shoal::c::current_form(required("arguments", arguments))), stream);
  });
}

shoalStatus_t shoalPlanDestroy(shoalPlan_t plan) {
  return guarded(__func__, [&] { delete &required("plan", plan, SHOAL_STATUS_NOT_INITIALIZED); });
}
