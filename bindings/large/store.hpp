// The memory of one rank's device. Nothing here communicates, and every call waits until it is done.
#pragma once

#include <memory>

#include <shoal/large.hpp>

namespace shoal::large {

using Memory = std::shared_ptr<void>;

/// `count` runs of `width` bytes, each a pitch after the last.
struct Runs {
  const void* from = nullptr;
  Index from_pitch = 0;
  void* to = nullptr;
  Index to_pitch = 0;
  Index width = 0;
  Index count = 1;
};

enum class Way { to_device, to_host, within_device };

class Store {
 public:
  virtual ~Store() = default;

  [[nodiscard]] virtual Device device() const = 0;
  /// Not initialised. It must not outlive the store.
  [[nodiscard]] virtual Memory allocate(Index bytes) const = 0;
  /// The bytes are a multiple of 4.
  virtual void zero(void* memory, Index bytes) const = 0;
  virtual void copy(Way way, const Runs& runs) const = 0;
};

std::unique_ptr<Store> make_host_store();

}  // namespace shoal::large
