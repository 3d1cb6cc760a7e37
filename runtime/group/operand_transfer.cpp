// A leading dimension may be compiled into the kernel, so a buffer keeps it. Only the batch stride may
// differ.
#include "operand_transfer.hpp"

#include <algorithm>
#include <cstdint>

#include "problem/problem.hpp"

namespace shoal::detail::group {

OperandTransfer::OperandTransfer(const Home& home, const Port& port, Span share)
    : home_(home),
      port_(port),
      interleaved_(home.layout.kind() == Layout::Kind::interleaved),
      run_length_(home.layout.kind() == Layout::Kind::row_major ? home.columns : home.rows),
      runs_(home.rows * home.columns / run_length_),
      ld_(generator::leading_dimension(home.layout, home.rows, home.columns)),
      step_((interleaved_ ? 1 : home.stride) * home.element),
      once_(step_ == 0 && !home.indirect() && !home.written) {
  // A copy engine takes short runs far more slowly than the CPU packs them.
  constexpr Size long_run = 512;
  const Place place = port.locate(home.indirect() ? home.systems[share.first] : home.data);
  const auto own = [&](const void* address) { return port.locate(address) == Place::own; };
  in_place_ = own(home.data) && std::ranges::all_of(home.landmarks, own);
  const Box all = box(home.data, share.count, step_, share.count).merged();
  const bool direct = !home.indirect() && (all.width >= long_run || all.width == all.bytes());
  staged_ = place == Place::pageable || (place == Place::pinned && !direct);
}

// Systems that lie in each other's padding stay so, as apart they would take far more.
Size OperandTransfer::device_stride(Size capacity) const {
  if (interleaved_) return capacity;
  const Size extent = (runs_ - 1) * ld_ + run_length_;
  return home_.indirect() || home_.stride > runs_ * ld_ ? extent : home_.stride;
}

Size OperandTransfer::matrix_bytes(Size capacity) const {
  if (interleaved_) return ((runs_ - 1) * ld_ + run_length_) * capacity * home_.element;
  return ((capacity - 1) * device_stride(capacity) + (runs_ - 1) * ld_ + run_length_) * home_.element;
}

Size OperandTransfer::buffer_bytes(Size capacity) const {
  return aligned(matrix_bytes(capacity)) + (home_.indirect() ? aligned(capacity * Size{sizeof(void*)}) : 0);
}

Need OperandTransfer::need(Size capacity, int slots) const {
  if (in_place_) return {};
  const Size bytes = buffer_bytes(capacity) * (once_ ? 1 : slots);
  return {.device = bytes, .pinned = staged_ ? bytes : 0};
}

void OperandTransfer::settle(Size capacity, int slots, Room& room) {
  capacity_ = capacity;
  slots_ = slots;
  room_ = room;
  const Need taken = need(capacity, slots);
  room.device += taken.device;
  room.pinned += taken.pinned;
  if (in_place_ || !home_.indirect()) return;
  for (int slot = 0; slot < slots; ++slot) {
    for (Size k = 0; k < capacity; ++k)
      tables_.push_back(room_.device + slot * buffer_bytes(capacity) +
                        k * device_stride(capacity) * home_.element);
  }
}

Box OperandTransfer::box(std::byte* first, Size count, Size step, Size capacity) const {
  const Size element = home_.element;
  if (interleaved_) {
    return {.home = first,
            .width = count * element,
            .inner = {run_length_, home_.stride * element, capacity * element},
            .outer = {runs_, ld_ * home_.stride * element, ld_ * capacity * element}};
  }
  return {.home = first,
          .width = run_length_ * element,
          .inner = {runs_, ld_ * element, ld_ * element},
          .outer = {count, step, device_stride(capacity) * element}};
}

std::vector<Box> OperandTransfer::boxes(Span chunk) const {
  if (!home_.indirect()) return {box(home_.data + chunk.first * step_, chunk.count, step_, capacity_)};
  // Evenly spaced pointers, as into one array, make one box.
  const auto gap = [&](Size k) {
    return reinterpret_cast<std::intptr_t>(home_.systems[k]) -
           reinterpret_cast<std::intptr_t>(home_.systems[k - 1]);
  };
  std::vector<Box> found;
  for (Size first = chunk.first, end = 0; first < chunk.end(); first = end) {
    end = first + 1;
    const Size step = end < chunk.end() ? gap(end) : 0;
    const Size reach = staged_ ? INT64_MAX : port_.reach_from(home_.systems[first]);
    while (end < chunk.end() && gap(end) == step && step >= 0 && (end - first) * step < reach) ++end;
    found.push_back(box(home_.systems[first], end - first, step, capacity_));
    found.back().offset = (first - chunk.first) * device_stride(capacity_) * home_.element;
  }
  return found;
}

// Padding travels too, unless it is most of the buffer.
Box OperandTransfer::image(std::byte* twin, Size count) const {
  Box entries = box(twin, count, 0, capacity_);
  entries.inner.home = entries.inner.device;
  entries.outer.home = entries.outer.device;
  const Size span = matrix_bytes(interleaved_ ? capacity_ : count);
  return span <= 4 * entries.bytes() ? Box{.home = twin, .width = span} : entries;
}

Placed OperandTransfer::carry(Size index, Span chunk, Step& step) {
  if (in_place_)
    return {home_.data + chunk.first * (home_.indirect() ? Size{sizeof(void*)} : step_), home_.stride};
  const Size slot = once_ ? 0 : index % slots_;
  const Size offset = slot * buffer_bytes(capacity_);
  std::byte* const buffer = room_.device + offset;
  if (!once_ || index == 0) {
    Transfer transfer{buffer, boxes(chunk)};
    if (staged_) transfer.image = image(room_.pinned + offset, chunk.count);
    if (home_.read) step.loads.push_back(transfer);
    if (home_.written) step.stores.push_back(std::move(transfer));
  }
  if (!home_.indirect()) return {buffer, device_stride(capacity_)};
  std::byte* const table = buffer + aligned(matrix_bytes(capacity_));
  if (index < slots_) {
    const Box entries{.home = reinterpret_cast<std::byte*>(&tables_[slot * capacity_]),
                      .width = capacity_ * Size{sizeof(void*)}};
    step.loads.push_back({table, {entries}});
  }
  return {table};
}

}  // namespace shoal::detail::group
