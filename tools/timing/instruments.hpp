// What the tools that time kernels need of a device, beyond what the library does.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "backend.hpp"

namespace shoal::bench {

/// On a GPU, everything uses the default stream.
class Instruments {
 public:
  explicit Instruments(const detail::Backend& backend) : backend_(backend) {}

  /// Queues a copy within the device.
  void copy(void* to, const void* from, std::size_t bytes) const;
  /// Downloads `count` pieces of `bytes` each, which start `pitch` apart, and packs them.
  void gather(void* to, const void* from, std::size_t bytes, std::size_t pitch, std::size_t count) const;
  /// The seconds that the device spends on each of work(0) to work(runs - 1), with `prepare` before each.
  [[nodiscard]] std::vector<double> time(int runs, const std::function<void(int)>& prepare,
                                         const std::function<void(int)>& work) const;

 private:
  const detail::Backend& backend_;
};

}  // namespace shoal::bench
