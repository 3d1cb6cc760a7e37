#include "pipeline.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "parallel.hpp"

namespace shoal::detail::group {
namespace {

void queue_box(Port& port, Direction direction, std::byte* device, Box box) {
  box = box.merged();
  const auto pitched = [&](const Axis& axis) {
    return std::min(axis.home, axis.device) >= box.width && std::max(axis.home, axis.device) <= INT32_MAX;
  };
  const auto runs_a_copy = [&](const Axis& axis) { return pitched(axis) ? axis.count : 1; };
  if (runs_a_copy(box.outer) > runs_a_copy(box.inner)) std::swap(box.inner, box.outer);
  const Size count = runs_a_copy(box.inner);
  for (Size k = 0; k < box.outer.count; ++k) {
    for (Size j = 0; j < box.inner.count; j += count) {
      std::byte* const there = box.home + k * box.outer.home + j * box.inner.home;
      std::byte* const here = device + box.offset + k * box.outer.device + j * box.inner.device;
      if (direction == Direction::load) {
        port.copy(Queue::in, {here, there, box.width, count, box.inner.device, box.inner.home});
      } else {
        port.copy(Queue::out, {there, here, box.width, count, box.inner.home, box.inner.device});
      }
    }
  }
}

// Part `part` of `parts`, of every run if there is only one, and otherwise of the runs.
void copy_on_host(Direction direction, std::byte* twin, const Box& box, Size part, Size parts) {
  const Size runs = box.inner.count * box.outer.count;
  const auto cut = [&](Size size, Size at) { return size * at / parts; };
  const Size skipped = runs == 1 ? cut(box.width, part) : 0;
  const Size width = runs == 1 ? cut(box.width, part + 1) - skipped : box.width;
  const Size end = runs == 1 ? 1 : cut(runs, part + 1);
  for (Size run = runs == 1 ? 0 : cut(runs, part); run < end; ++run) {
    const Size k = run / box.inner.count;
    const Size j = run % box.inner.count;
    std::byte* const there = box.home + k * box.outer.home + j * box.inner.home + skipped;
    std::byte* const here = twin + box.offset + k * box.outer.device + j * box.inner.device + skipped;
    std::memcpy(direction == Direction::load ? here : there, direction == Direction::load ? there : here,
                width);
  }
}

// Threads may share out a box only if no two of its runs meet, as those of a sliding window do.
bool runs_apart(const Box& box) {
  const auto [near, far] = std::minmax(box.inner, box.outer, [](const Axis& left, const Axis& right) {
    return std::pair(left.count > 1, left.device) < std::pair(right.count > 1, right.device);
  });
  return (near.count == 1 || near.device >= box.width) &&
         (far.count == 1 || far.device >= (near.count - 1) * near.device + box.width);
}

// One core copies at a fraction of a link's rate.
void stage(Direction direction, const Transfer& transfer, Size threads) {
  constexpr Size bytes_worth_a_thread = Size{2} << 20;
  if (transfer.image.home == nullptr) return;
  for (const Box& given : transfer.boxes) {
    const Box box = given.merged();
    const Size parts = std::min(threads, box.bytes() / bytes_worth_a_thread);
    if (parts > 1 && runs_apart(box)) {
      parallel_for(parts, parts,
                   [&](Size part) { copy_on_host(direction, transfer.image.home, box, part, parts); });
    } else {
      copy_on_host(direction, transfer.image.home, box, 0, 1);
    }
  }
}

}  // namespace

Box Box::merged() const {
  Box box = *this;
  if (outer.home == inner.count * inner.home && outer.device == inner.count * inner.device)
    box.inner.count *= std::exchange(box.outer, {}).count;
  for (Axis* axis : {&box.inner, &box.outer, &box.inner}) {
    if (axis->count == 1 || (axis->home == axis->device && axis->home <= box.width)) {
      box.width += (axis->count - 1) * axis->home;
      *axis = {};
    }
  }
  return box;
}

void queue_transfer(Port& port, Direction direction, const Transfer& transfer) {
  if (transfer.image.home != nullptr) return queue_box(port, direction, transfer.device, transfer.image);
  for (const Box& box : transfer.boxes) queue_box(port, direction, transfer.device, box);
}

void run_schedule(Port& port, const Schedule& schedule, const std::atomic<bool>& stop) {
  const auto threads = static_cast<Size>(schedule.copying_threads);
  const auto slot_of = [&](Size step) { return static_cast<int>(step % schedule.slots); };
  std::vector<Step> under_way(schedule.slots);

  Size sent = 0;
  const auto send_until = [&](Size end) {
    for (; sent < end; ++sent) {
      const int slot = slot_of(sent);
      port.wait(Queue::out, Queue::work, slot);
      for (const Transfer& store : under_way[slot].stores) queue_transfer(port, Direction::store, store);
      port.mark(Queue::out, slot);
    }
  };
  Size finished = 0;
  const auto finish_until = [&](Size end) {
    send_until(end);
    for (; finished < end; ++finished) {
      const int slot = slot_of(finished);
      port.await(slot);
      for (const Transfer& store : under_way[slot].stores) stage(Direction::store, store, threads);
    }
  };

  for (Size step = 0; step < schedule.steps; ++step) {
    if (stop) return;
    finish_until(step + 1 - schedule.slots);
    const int slot = slot_of(step);
    under_way[slot] = schedule.step(step);
    for (const Transfer& load : under_way[slot].loads) {
      stage(Direction::load, load, threads);
      queue_transfer(port, Direction::load, load);
    }
    port.mark(Queue::in, slot);
    port.wait(Queue::work, Queue::in, slot);
    port.launch(Queue::work, under_way[slot].work);
    port.mark(Queue::work, slot);
    // Stores lag by a step, since one to pageable memory holds this thread until its kernel has run.
    send_until(step);
  }
  finish_until(schedule.steps);
}

}  // namespace shoal::detail::group
