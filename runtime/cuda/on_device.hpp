#pragma once

#include "cuda/cuda_driver.hpp"

namespace shoal::detail {

// Asking with no context would be an error, which compute-sanitizer counts against the program.
inline bool current_device(const Driver& driver, CUdevice& device) {
  CUcontext context = nullptr;
  return driver.current_context(&context) == CUDA_SUCCESS && context != nullptr &&
         driver.context_device(&device) == CUDA_SUCCESS;
}

// Gives the thread a context on a device. The caller's own serves if it is on that device. Otherwise it is
// the primary context, which the CUDA runtime shares: that stays current, as it would after a runtime call,
// unless it displaced another.
class OnDevice {
 public:
  OnDevice(const Driver& driver, CUdevice device) : driver_(driver) {
    CUdevice current = 0;
    const bool has_context = current_device(driver, current);
    unsigned long long id = 0;
    // The context that a device reset leaves current has no identity until it is retained again.
    if (has_context && current == device && driver.context_id(nullptr, &id) == CUDA_SUCCESS) return;
    if (has_context && current != device)
      driver.check(driver.current_context(&displaced_), "reading the context");
    // Never released: plans and buffers may be in use until the process ends.
    CUcontext primary = nullptr;
    driver.check(driver.retain_primary_context(&primary, device), "making a context");
    driver.check(driver.set_context(primary), "entering a context");
  }
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;

  ~OnDevice() {
    if (displaced_ != nullptr) driver_.set_context(displaced_);
  }

 private:
  const Driver& driver_;
  CUcontext displaced_ = nullptr;
};

}  // namespace shoal::detail
