// Brings one operand of a batch to a member a chunk at a time, and takes it back.
#pragma once

#include <cstddef>
#include <vector>

#include "members.hpp"
#include "pipeline.hpp"

namespace shoal::detail::group {

/// An operand where the caller has it. Sizes are in elements.
struct Home {
  Layout layout;
  Size rows = 1;
  Size columns = 1;
  Size element = 0;  // in bytes
  bool read = false;
  bool written = false;
  std::byte* data = nullptr;
  Size stride = 0;
  /// A pointer array's entries.
  std::vector<std::byte*> systems = {};
  /// One of those from each part of the address space that they lead into.
  std::vector<const void*> landmarks = {};

  [[nodiscard]] bool indirect() const { return layout.kind() == Layout::Kind::pointers; }
};

/// Hands out parts of a member's memory.
struct Room {
  std::byte* device = nullptr;
  std::byte* pinned = nullptr;
};

/// What a kernel is given for one chunk.
struct Placed {
  void* data = nullptr;
  Size stride = 0;
};

class OperandTransfer {
 public:
  /// `share` is the member's systems.
  OperandTransfer(const Home& home, const Port& port, Span share);

  /// For `slots` chunks of `capacity` systems. Nothing if the member owns the operand.
  [[nodiscard]] Need need(Size capacity, int slots) const;
  /// Takes that from the room.
  void settle(Size capacity, int slots, Room& room);

  /// Adds the transfers of the member's chunk number `index` to its step.
  Placed carry(Size index, Span chunk, Step& step);

 private:
  [[nodiscard]] Size device_stride(Size capacity) const;
  [[nodiscard]] Size matrix_bytes(Size capacity) const;
  [[nodiscard]] Size buffer_bytes(Size capacity) const;
  /// Of `count` systems that start `step` bytes apart at `first`.
  [[nodiscard]] Box box(std::byte* first, Size count, Size step, Size capacity) const;
  [[nodiscard]] std::vector<Box> boxes(Span chunk) const;
  [[nodiscard]] Box image(std::byte* twin, Size count) const;

  const Home& home_;
  const Port& port_;
  bool interleaved_;
  Size run_length_;  // a matrix is `runs_` runs that start `ld_` apart
  Size runs_;
  Size ld_;
  Size step_;  // in bytes, from one system to the next at home
  bool once_;  // all systems read the same entries
  bool in_place_ = false;
  bool staged_ = false;
  Size capacity_ = 0;
  int slots_ = 0;
  Room room_;
  std::vector<std::byte*> tables_;  // for each slot, the pointer array that its kernel follows
};

}  // namespace shoal::detail::group
