// All that a group asks of one device: memory, three queues, and the marks that order them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include <shoal/group.hpp>

namespace shoal::detail::group {

using Size = std::int64_t;

/// The steps that a member has under way at once: one arriving, one at work and one leaving.
inline constexpr int max_slots = 3;

/// A member's context: the device's usual one, or for a device that is listed again its nth other.
struct Seat {
  Device device = Device::host();
  int twin = 0;
};

/// Where an address is, as a member sees it.
enum class Place { pageable, pinned, own, other };

constexpr bool on_host(Place place) { return place == Place::pageable || place == Place::pinned; }

/// Each runs its own work in order. Only a wait orders one against another.
enum class Queue { in, work, out };

/// A copy of `count` runs of `width` bytes. If there are several, each pitch is from `width` to INT32_MAX.
struct Rows {
  std::byte* to = nullptr;
  const std::byte* from = nullptr;
  Size width = 0;
  Size count = 1;
  Size to_pitch = 0;
  Size from_pitch = 0;
};

/// Used by one thread at a time.
class Port {
 public:
  virtual ~Port() = default;

  [[nodiscard]] virtual Place locate(const void* address) const = 0;
  /// The bytes from an address on a GPU to the end of its allocation, past which no one copy may reach.
  [[nodiscard]] virtual Size reach_from(const void* address) const = 0;
  /// Turns on peer access if it can.
  virtual Route connect(const Seat& other) = 0;

  // The memory may outlive the port.
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate(Size bytes) = 0;
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate_pinned(Size bytes) = 0;

  /// Returns once the caller's stream has done its work. A default stream is that of the calling thread's
  /// context, and of each context that holds an operand.
  virtual void follow(Stream stream, std::span<const void* const> operands) = 0;

  virtual void copy(Queue queue, const Rows& rows) = 0;
  /// `work` must put its kernels on the stream that it is given.
  virtual void launch(Queue queue, const std::function<void(Stream)>& work) = 0;

  /// Each queue has a mark for each slot. This moves one to the end of what has been queued.
  virtual void mark(Queue queue, int slot) = 0;
  /// Holds back a queue's later work until the other has reached its mark, as that now stands.
  virtual void wait(Queue queue, Queue other, int slot) = 0;
  /// Returns once Queue::out has reached its mark.
  virtual void await(int slot) = 0;
  /// Returns, or throws, once all three queues are idle.
  virtual void drain() = 0;
};

std::unique_ptr<Port> make_cuda_port(const Seat& seat);
std::unique_ptr<Port> make_host_port(const Engine& engine);

}  // namespace shoal::detail::group
