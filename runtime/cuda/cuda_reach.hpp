// Whether a kernel may touch an address. Private to the CUDA back end.
//
// The driver is asked at every launch, since an address may be freed and given out again at any time.
#pragma once

#include <string_view>

#include "cuda/cuda_driver.hpp"

namespace shoal::detail {

struct Residence {
  unsigned type = 0;            // a CUmemorytype, or 0 for memory that the driver does not know
  CUcontext context = nullptr;  // none for memory from a pool or a mapping
  int device = 0;

  [[nodiscard]] bool on_gpu() const { return type == CU_MEMORYTYPE_DEVICE; }
};

CUresult find_residence(const Driver& driver, const void* address, Residence& found);

/// The usual case, in one call that needs no current context: memory of the GPU that the context is on.
bool is_own_memory(const Driver& driver, CUdevice device, CUcontext context, const void* address);

/// Refuses an address that a kernel of the current context cannot reach. `pageable` is whether the GPU
/// reaches all of the host's memory.
void check_reachable(const Driver& driver, CUstream stream, bool pageable, std::string_view name,
                     const void* address);

}  // namespace shoal::detail
