#include "members.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <optional>

#include "free_memory.hpp"
#include "parallel.hpp"
#include "refuse.hpp"

namespace shoal::detail::group {
namespace {

std::vector<Device> checked_devices(const GroupOptions& options) {
  if (options.memory_cap.value_or(1) <= 0)
    refuse("memory_cap is {}, but must be a positive number of bytes", *options.memory_cap);
  std::vector<Device> devices = options.devices;
  if (devices.empty()) {
    // With no GPU, the engine for the first says what is missing.
    const int count = std::max(1, Device::cuda_count());
    for (int ordinal = 0; ordinal < count; ++ordinal) devices.push_back(Device::cuda(ordinal));
  }
  const auto hosts = std::ranges::count_if(devices, &Device::is_host);
  if (hosts != 0 && hosts != std::ssize(devices))
    refuse("the devices are both the host and GPUs, but a group's members must be of one kind");
  return devices;
}

}  // namespace

Span share_of(Size count, std::size_t member, std::size_t members) {
  const Size least = count / static_cast<Size>(members);
  const Size larger = count % static_cast<Size>(members);
  const auto index = static_cast<Size>(member);
  return {index * least + std::min(index, larger), least + (index < larger ? 1 : 0)};
}

void Member::reserve(const Need& need) {
  if (held.device < need.device || held.device > cap - need.workspace) {
    memory.reset();
    held.device = 0;
    if (need.device > 0) memory = port->allocate(need.device);
    held.device = need.device;
  }
  if (held.pinned < need.pinned) {
    pinned.reset();
    held.pinned = 0;
    pinned = port->allocate_pinned(need.pinned);
    held.pinned = need.pinned;
  }
}

Members::Members(const GroupOptions& options, const PortFilter& filter) {
  // Engines come first, so that an unknown device is refused before any context is made.
  for (const Device& device : checked_devices(options)) {
    EngineOptions engine_options = options.engine;
    engine_options.device = device;
    Member member{.seat = {}, .engine = Engine(engine_options), .port = {}};
    member.seat.device = member.engine.device();
    for (const Member& earlier : members_) {
      if (earlier.seat.device.ordinal() != member.seat.device.ordinal()) continue;
      member.engine = earlier.engine;
      ++member.seat.twin;
    }
    members_.push_back(std::move(member));
  }
  each([&](std::size_t index) {
    Member& member = members_[index];
    member.port = member.seat.device.is_host() ? make_host_port(member.engine) : make_cuda_port(member.seat);
    if (filter) member.port = filter(index, std::move(member.port));
  });
  each([&](std::size_t index) {
    Member& member = members_[index];
    for (const Member& other : members_) member.routes.push_back(member.port->connect(other.seat));
    const auto sharers = std::ranges::count(member.routes, Route::same_device);
    member.cap = options.memory_cap ? *options.memory_cap
                                    : static_cast<Size>(free_bytes(member.seat.device)) / 2 / sharers;
  });
}

void Members::check_index(std::size_t member) const {
  if (member >= size()) refuse("there is no member {}: the group has {}, numbered from 0", member, size());
}

std::string Members::name(std::size_t member) const {
  const Device device = members_[member].seat.device;
  return fmt::format("member {} ({})", member,
                     device.is_host() ? "host" : fmt::format("cuda:{}", *device.ordinal()));
}

void Members::fail(std::size_t member, const std::exception_ptr& failure) {
  for (Member& one : members_) {
    one.memory.reset();
    one.pinned.reset();
    one.held = {};
  }
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("{} of the group failed: {}", name(member), error.what()));
  }
}

void Members::each(const std::function<void(std::size_t)>& work) {
  for (std::size_t member = 0; member < size(); ++member) {
    try {
      work(member);
    } catch (...) {
      fail(member, std::current_exception());
    }
  }
}

void Members::together(const std::function<void(std::size_t, const std::atomic<bool>&)>& work) {
  std::atomic<bool> stop = false;
  std::size_t culprit = 0;
  std::exception_ptr failure;
  const auto attempt = [&](std::size_t member, const auto& action) {
    try {
      action();
    } catch (...) {
      if (stop.exchange(true)) return;
      culprit = member;
      failure = std::current_exception();
    }
  };
  const auto serve = [&](std::size_t member) {
    attempt(member, [&] { work(member, stop); });
    attempt(member, [&] { members_[member].port->drain(); });
  };
  if (size() == 1) {
    serve(0);
  } else {
    parallel_for(size(), size(), serve);
  }
  if (failure) fail(culprit, failure);
}

void Members::copy_now(void* to, const void* from, Size bytes) {
  const auto owner = std::ranges::find_if(members_, [&](const Member& member) {
    return member.port->locate(to) == Place::own || member.port->locate(from) == Place::own;
  });
  Port& port = *(owner == members_.end() ? members_.front() : *owner).port;
  if (on_host(port.locate(to)) && on_host(port.locate(from))) {
    std::memcpy(to, from, bytes);
  } else {
    port.copy(Queue::out, {static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes});
    port.drain();
  }
}

}  // namespace shoal::detail::group
