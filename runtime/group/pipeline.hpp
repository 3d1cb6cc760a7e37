// One member's work as a series of steps, each of which loads, computes and stores. Neighbours overlap.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <vector>

#include "port.hpp"

namespace shoal::detail::group {

/// Repeats something `count` times, so many bytes apart at home and on the device.
struct Axis {
  Size count = 1;
  Size home = 0;
  Size device = 0;
};

/// Runs of `width` bytes that lie both at an operand's home and, from `offset`, in a buffer on the device.
struct Box {
  std::byte* home = nullptr;
  Size offset = 0;
  Size width = 0;
  Axis inner = {};
  Axis outer = {};

  [[nodiscard]] Size bytes() const { return width * inner.count * outer.count; }
  /// The same bytes in as few runs as can be.
  [[nodiscard]] Box merged() const;
};

struct Transfer {
  std::byte* device = nullptr;
  std::vector<Box> boxes;
  /// If it has a home, that is a pinned twin of the buffer. The CPU copies the boxes to or from the twin, and
  /// the device copies only this.
  Box image = {};
};

enum class Direction { load, store };

/// Queues the device's part of a transfer.
void queue_transfer(Port& port, Direction direction, const Transfer& transfer);

struct Step {
  std::vector<Transfer> loads;
  std::function<void(Stream)> work;
  std::vector<Transfer> stores;
};

struct Schedule {
  Size steps = 0;
  /// Step s starts only when step s - slots has finished, so it may reuse that one's buffers.
  int slots = max_slots;
  /// Called once for each step, in order.
  std::function<Step(Size)> step;
  std::size_t copying_threads = 1;
};

/// Returns when all is done. If it throws, or leaves early because `stop` is set, work may still be queued.
void run_schedule(Port& port, const Schedule& schedule, const std::atomic<bool>& stop);

}  // namespace shoal::detail::group
