#include "cuda/cuda_reach.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <iterator>

#include "refuse.hpp"

namespace shoal::detail {
namespace {

// The addresses that CUDA reserves for a GPU cannot be read by the host.
bool host_can_read(const void* address) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1;
}

bool is_capturing(const Driver& driver, CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  driver.check(driver.capture_status(stream, &status), "asking about a stream");
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

// The owner of a pool or a mapping grants access to each GPU.
bool is_granted(const Driver& driver, const void* address) {
  unsigned flags = CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE;
  return driver.pointer_attribute(&flags, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, address_of(address)) ==
             CUDA_SUCCESS &&
         flags != CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE;
}

}  // namespace

CUresult find_residence(const Driver& driver, const void* address, Residence& found) {
  CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_CONTEXT,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* values[] = {&found.type, &found.context, &found.device};
  return driver.pointer_attributes(std::size(names), names, values, address_of(address));
}

bool is_own_memory(const Driver& driver, CUdevice device, CUcontext context, const void* address) {
  Residence found;
  return find_residence(driver, address, found) == CUDA_SUCCESS && found.on_gpu() && found.device == device &&
         (found.context == context || found.context == nullptr);
}

void check_reachable(const Driver& driver, CUstream stream, bool pageable, std::string_view name,
                     const void* address) {
  CUdeviceptr on_device = 0;
  CUpointer_attribute which = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
  void* value = &on_device;
  if (driver.pointer_attributes(1, &which, &value, address_of(address)) == CUDA_SUCCESS &&
      on_device == address_of(address)) {
    return;
  }
  Residence found;
  driver.check(find_residence(driver, address, found), "asking where an operand is");
  if (found.on_gpu() ? found.context == nullptr && is_granted(driver, address) : pageable) return;
  const bool on_host = host_can_read(address);
  // An allocation that is being captured has no memory until its graph runs.
  if (!on_host && is_capturing(driver, stream)) return;

  if (found.on_gpu()) {
    refuse(
        "{} is at {}, in the memory of GPU {} but out of this context's reach: copy it, turn on peer access, "
        "or run the plan through a group",
        name, address, found.device);
  }
  if (found.type == CU_MEMORYTYPE_HOST) {
    refuse(
        "{} is at {}, in host memory that the GPU has no such address for: give what "
        "cudaHostGetDevicePointer returns",
        name, address);
  }
  if (on_host) {
    refuse(
        "{} is at {}, in host memory that the GPU cannot reach: give device, managed or pinned memory, or "
        "run "
        "the plan through a group",
        name, address);
  }
  refuse(
      "{} is at {}, which the GPU cannot reach: it is not device, managed or pinned memory, or it was freed",
      name, address);
}

}  // namespace shoal::detail
