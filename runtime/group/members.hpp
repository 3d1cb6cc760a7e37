// A group's members, the memory that they keep between calls, and what happens when one fails.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <shoal/group.hpp>

#include "port.hpp"

namespace shoal::detail::group {

struct Span {
  Size first = 0;
  Size count = 0;

  [[nodiscard]] Size end() const { return first + count; }
  friend bool operator==(const Span&, const Span&) = default;
};

/// The first members take one more where the split is uneven.
Span share_of(Size count, std::size_t member, std::size_t members);

/// Buffers start where cuBLAS and the copy engines like them to.
constexpr Size aligned(Size bytes) { return (bytes + 255) / 256 * 256; }

/// What a call takes on a member, in bytes.
struct Need {
  Size device = 0;
  Size pinned = 0;
  Size workspace = 0;  // a plan's own, which leaves less of the cap
};

struct Member {
  Seat seat;
  Engine engine;
  std::unique_ptr<Port> port;
  Size cap = 0;
  std::vector<Route> routes = {};
  std::shared_ptr<std::byte> memory = {};
  std::shared_ptr<std::byte> pinned = {};
  Need held = {};

  /// Keeps what it holds if that serves.
  void reserve(const Need& need);
};

/// Lets a test stand between a member and its device.
using PortFilter = std::function<std::unique_ptr<Port>(std::size_t member, std::unique_ptr<Port> port)>;

class Members {
 public:
  Members(const GroupOptions& options, const PortFilter& filter);

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  Member& operator[](std::size_t member) { return members_[member]; }
  /// Refuses an index that is no member's.
  void check_index(std::size_t member) const;
  /// Such as "member 1 (cuda:3)".
  [[nodiscard]] std::string name(std::size_t member) const;

  /// A call holds this throughout.
  [[nodiscard]] std::scoped_lock<std::mutex> turn() { return std::scoped_lock(mutex_); }

  /// Calls `work` for each member in turn. A failure frees every member's memory, and names its member.
  void each(const std::function<void(std::size_t)>& work);

  /// The same, but on a thread for each. A failure sets the flag, and is thrown once all queues are idle.
  void together(const std::function<void(std::size_t, const std::atomic<bool>& stop)>& work);

  /// Copies between the host and any memory, and waits.
  void copy_now(void* to, const void* from, Size bytes);

 private:
  [[noreturn]] void fail(std::size_t member, const std::exception_ptr& failure);

  std::vector<Member> members_;
  std::mutex mutex_;
};

}  // namespace shoal::detail::group
