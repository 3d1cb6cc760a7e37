#include "batched_call.hpp"

#include <algorithm>
#include <span>

namespace shoal::c {

void check_size(const char* name, int value, const char* instead) {
  constexpr int largest = 512;
  check_count(name, value);
  if (value <= largest) return;
  refuse_value(name, value,
               "past the largest order that Shoal takes, " + std::to_string(largest) + ": use " + instead,
               SHOAL_STATUS_NOT_SUPPORTED);
}

void Call::check_order(const char* name, int value) {
  check_size(name, value, "cuSOLVER, through shoal::large in C++");
  largest_order_ = std::max(largest_order_, value);
}

Scalar Call::scalar(const char* name, const void* value) const {
  if (!empty && value == nullptr) refuse(std::string(name) + " is null");
  return typed_scalar(type, value);
}

// The leading dimension or the increment always comes next.
void Call::check_data(const Given& given) {
  if (!empty && given.data == nullptr)
    refuse(std::string(given.name) + " is null, but the batch is not empty");
  --*place_;
}

void Call::add_matrices(const Given& given, int rows, Layout& layout, Operand Arguments::*operand) {
  check_data(given);
  if (given.ld < rows)
    refuse_value(given.ld_name, given.ld,
                 "but must be at least the " + std::to_string(rows) + " rows of its matrices");
  added_.at(count_++) = {given, rows, false, &layout, operand};
}

void Call::add_vectors(const Given& given, int entries, Layout& layout, Operand Arguments::*operand) {
  check_data(given);
  if (given.ld <= 0) {
    refuse_value(given.ld_name, given.ld, "but must be positive",
                 given.ld < 0 ? SHOAL_STATUS_NOT_SUPPORTED : SHOAL_STATUS_INVALID_VALUE);
  }
  Added& added = added_.at(count_++) = {given, 1, true, &layout, operand};
  if (given.ld > 1) return;
  added.given.ld = added.packed_ld = entries;
  added.by_rows = false;
}

// One kernel serves packed operands, and one more all the other leading dimensions.
void Call::settle_operands() {
  const std::span all(added_.data(), count_);
  const bool open =
      std::ranges::any_of(all, [](const Added& added) { return added.given.ld != added.packed_ld; });
  const auto if_open = [open](std::int64_t ld) { return open ? std::optional(ld) : std::nullopt; };
  for (const auto& [given, packed_ld, by_rows, layout, operand] : all) {
    const bool input = &operand != &all.back().operand;
    const auto of_kind = !given.stride                ? Layout::pointers
                         : by_rows                    ? Layout::row_major
                         : given.stride == 0 && input ? Layout::shared
                                                      : Layout::column_major;
    *layout = of_kind(if_open(Layout::open));
    arguments.*operand = typed_operand(static_cast<ElementType>(type), given.data, !given.stride,
                                       given.stride, if_open(given.ld));
  }
  if (in_place) arguments.x = arguments.b;
}

void Call::launch(const Plan& plan) const {
  // Asking takes time that only a small system would notice, and such a one never has a workspace.
  constexpr int always_on_chip = 32;
  if (largest_order_ > always_on_chip) {
    if (const PlanInfo info = plan.info(); info.workspace_bytes > 0) {
      const std::scoped_lock lock(handle_.kept_mutex);
      handle_.kept.insert_or_assign({info.kernel, info.workspace_bytes}, plan);
    }
  }
  plan.run(arguments, handle_.stream);
}

}  // namespace shoal::c
