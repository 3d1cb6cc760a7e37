// Plans from the text form.
#include "plans.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "given.hpp"
#include "handle.hpp"
#include "operands.hpp"

using shoal::operand_fields;
using shoal::c::guarded;
using shoal::c::opened;
using shoal::c::refuse;
using shoal::c::required;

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

// The structs are as far apart as the caller's release has them.
std::vector<shoal::Arguments> typed_batches(const shoalPlan& plan, std::int64_t count,
                                            const shoalArguments_t* batches) {
  std::vector<shoal::Arguments> all;
  for (const shoalArguments_t* next = batches; std::ssize(all) < count;) {
    try {
      if (required("batches", next).size != batches->size)
        refuse("arguments.size differs from that of batch 0");
      all.push_back(plan.typed(next));
    } catch (const shoal::c::Failure& failure) {
      refuse("in batch " + std::to_string(all.size()) + ": " + failure.message);
    }
    next = reinterpret_cast<const shoalArguments_t*>(reinterpret_cast<const char*>(next) + batches->size);
  }
  return all;
}

template <class T>
std::span<const T> list_of(const T* entries, std::int64_t count) {
  return {entries, entries == nullptr ? 0 : static_cast<std::size_t>(count)};
}

}  // namespace

shoalPlan::shoalPlan(shoal::Plan made) : plan_(std::move(made)), type_(plan_.info().type) {
  for (const shoal::OperandInfo& operand : plan_.operands()) {
    const auto* field = std::ranges::find(operand_fields, operand.name, &shoal::OperandField::name);
    pointees_.at(field - operand_fields) = {operand.type,
                                            operand.layout.kind() == shoal::Layout::Kind::pointers,
                                            operand.layout.ld() == shoal::Layout::open};
  }
}

const shoalPlan& shoalPlan::of(shoalPlan_t plan) {
  return required("plan", plan, SHOAL_STATUS_NOT_INITIALIZED);
}

shoal::Arguments shoalPlan::typed(const shoalArguments_t* arguments) const {
  const shoalArguments_t given = shoal::c::current_form("arguments", arguments, "shoalArguments_t",
                                                        offsetof(shoalArguments_t, beta) + sizeof(void*));
  shoal::Arguments found{.batch = given.batch,
                         .info = given.info,
                         .failures = given.failures,
                         .alpha = shoal::c::typed_scalar(type_, given.alpha),
                         .beta = shoal::c::typed_scalar(type_, given.beta),
                         .data = {given.data, given.data_bytes}};
  const std::int64_t* next_ld = given.lds;
  for (std::size_t i = 0; i < pointees_.size(); ++i) {
    shoalOperand_t operand;
    std::memcpy(&operand, reinterpret_cast<const char*>(&given) + offset_of_operand(i), sizeof operand);
    std::optional<std::int64_t> stride;
    if (operand.stride != 0) stride = operand.stride == SHOAL_STRIDE_SHARED ? 0 : operand.stride;
    std::optional<std::int64_t> ld;
    if (pointees_[i].open && next_ld != nullptr) ld = *next_ld++;
    found.*operand_fields[i].member =
        shoal::c::typed_operand(pointees_[i].element, operand.data, pointees_[i].indirect, stride, ld);
  }
  if (given.lds != nullptr && next_ld == given.lds) refuse("lds is given, but no layout of the plan is open");
  return found;
}

shoalStatus_t shoalPlanCreate(shoalHandle_t handle, const char* problem, shoalPlan_t* plan) {
  return guarded(__func__, [&] {
    required("plan", plan) = nullptr;
    *plan = new shoalPlan(opened(handle).engine.plan(&required("problem", problem)));
  });
}

shoalStatus_t shoalPlanCreateMixed(shoalHandle_t handle, const char* problem, int64_t count,
                                   const int32_t* orders, const int64_t* matrix_offsets,
                                   const int64_t* side_offsets, shoalPlan_t* plan) {
  return guarded(__func__, [&] {
    required("plan", plan) = nullptr;
    shoal::c::check_count("count", count);
    if (count > 0) required("orders", orders);
    *plan = new shoalPlan(opened(handle).engine.plan(
        &required("problem", problem),
        {list_of(orders, count), list_of(matrix_offsets, count), list_of(side_offsets, count)}));
  });
}

shoalStatus_t shoalPrepare(shoalHandle_t handle, const char* problem) {
  return guarded(__func__, [&] { opened(handle).engine.prepare(&required("problem", problem)); });
}

shoalStatus_t shoalPlanRun(shoalPlan_t plan, const shoalArguments_t* arguments, shoalStream_t stream) {
  return guarded(__func__, [&] {
    const shoalPlan& own = shoalPlan::of(plan);
    own.plan().run(own.typed(arguments), stream);
  });
}

shoalStatus_t shoalPlanRunAll(shoalPlan_t plan, int64_t count, const shoalArguments_t* batches,
                              shoalStream_t stream) {
  return guarded(__func__, [&] {
    const shoalPlan& own = shoalPlan::of(plan);
    shoal::c::check_count("count", count);
    own.plan().run_all(typed_batches(own, count, batches), stream);
  });
}

shoalStatus_t shoalPlanDestroy(shoalPlan_t plan) {
  return guarded(__func__, [&] { delete &shoalPlan::of(plan); });
}
