// The CUDA driver's entry points, opened at first use so that the library loads without a driver and a
// process may still fork. Private to the CUDA back end.
#pragma once

#include <string_view>

#include <cuda.h>
#include <cudaTypedefs.h>

namespace shoal::detail {

/// Any other stream names its own context.
inline bool is_default(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

class Driver {
  PFN_cuGetProcAddress_v12000 get_address_;

  [[nodiscard]] void* find(const char* name, int version) const;
  Driver();

 public:
  /// Throws Error::Kind::unavailable if there is no driver or no GPU.
  static const Driver& get();

  /// Throws unless the result is success. `doing` completes "the CUDA driver failed while ...".
  void check(CUresult result, std::string_view doing) const {
    if (result != CUDA_SUCCESS) fail(result, doing);
  }
  [[noreturn]] void fail(CUresult result, std::string_view doing) const;

  // Each is pinned to the version whose signature its type has. The members are named apart from the
  // functions, which cuda.h redefines as macros.
#define SHOAL_DRIVER_FUNCTION(member, name, version) \
  PFN_##name##_v##version member = reinterpret_cast<PFN_##name##_v##version>(find(#name, version))
  SHOAL_DRIVER_FUNCTION(init, cuInit, 2000);
  SHOAL_DRIVER_FUNCTION(driver_version, cuDriverGetVersion, 2020);
  SHOAL_DRIVER_FUNCTION(error_name, cuGetErrorName, 6000);
  SHOAL_DRIVER_FUNCTION(error_string, cuGetErrorString, 6000);
  SHOAL_DRIVER_FUNCTION(device_count, cuDeviceGetCount, 2000);
  SHOAL_DRIVER_FUNCTION(device_get, cuDeviceGet, 2000);
  SHOAL_DRIVER_FUNCTION(device_name, cuDeviceGetName, 2000);
  SHOAL_DRIVER_FUNCTION(device_attribute, cuDeviceGetAttribute, 2000);
  SHOAL_DRIVER_FUNCTION(retain_primary_context, cuDevicePrimaryCtxRetain, 7000);
  SHOAL_DRIVER_FUNCTION(current_context, cuCtxGetCurrent, 4000);
  SHOAL_DRIVER_FUNCTION(set_context, cuCtxSetCurrent, 4000);
  SHOAL_DRIVER_FUNCTION(context_device, cuCtxGetDevice, 2000);
  SHOAL_DRIVER_FUNCTION(context_id, cuCtxGetId, 12000);
  SHOAL_DRIVER_FUNCTION(load_library, cuLibraryLoadData, 12000);
  SHOAL_DRIVER_FUNCTION(library_kernel, cuLibraryGetKernel, 12000);
  SHOAL_DRIVER_FUNCTION(kernel_function, cuKernelGetFunction, 12000);
  SHOAL_DRIVER_FUNCTION(function_attribute, cuFuncGetAttribute, 2020);
  SHOAL_DRIVER_FUNCTION(set_kernel_attribute, cuKernelSetAttribute, 12000);
  SHOAL_DRIVER_FUNCTION(occupancy, cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050);
  SHOAL_DRIVER_FUNCTION(create_stream, cuStreamCreate, 2000);
  SHOAL_DRIVER_FUNCTION(destroy_stream, cuStreamDestroy, 4000);
  SHOAL_DRIVER_FUNCTION(stream_context, cuStreamGetCtx, 9020);
  SHOAL_DRIVER_FUNCTION(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010);
  SHOAL_DRIVER_FUNCTION(launch, cuLaunchKernel, 4000);
  SHOAL_DRIVER_FUNCTION(allocate, cuMemAlloc, 3020);
  SHOAL_DRIVER_FUNCTION(free, cuMemFree, 3020);
  SHOAL_DRIVER_FUNCTION(create_pool, cuMemPoolCreate, 11020);
  SHOAL_DRIVER_FUNCTION(destroy_pool, cuMemPoolDestroy, 11020);
  SHOAL_DRIVER_FUNCTION(set_pool_attribute, cuMemPoolSetAttribute, 11020);
  SHOAL_DRIVER_FUNCTION(allocate_from_pool, cuMemAllocFromPoolAsync, 11020);
  SHOAL_DRIVER_FUNCTION(free_in_order, cuMemFreeAsync, 11020);
  SHOAL_DRIVER_FUNCTION(pointer_attribute, cuPointerGetAttribute, 4000);
  SHOAL_DRIVER_FUNCTION(copy_to_device, cuMemcpyHtoDAsync, 3020);
  SHOAL_DRIVER_FUNCTION(copy_to_host, cuMemcpyDtoHAsync, 3020);
  SHOAL_DRIVER_FUNCTION(fill_words, cuMemsetD32Async, 3020);
  SHOAL_DRIVER_FUNCTION(synchronize, cuStreamSynchronize, 2000);
  SHOAL_DRIVER_FUNCTION(memory_info, cuMemGetInfo, 3020);
  SHOAL_DRIVER_FUNCTION(copy_on_device, cuMemcpyDtoDAsync, 3020);
  SHOAL_DRIVER_FUNCTION(copy_rows, cuMemcpy2DAsync, 3020);
  SHOAL_DRIVER_FUNCTION(create_event, cuEventCreate, 2000);
  SHOAL_DRIVER_FUNCTION(destroy_event, cuEventDestroy, 4000);
  SHOAL_DRIVER_FUNCTION(record_event, cuEventRecord, 2000);
  SHOAL_DRIVER_FUNCTION(elapsed_time, cuEventElapsedTime, 2000);
  SHOAL_DRIVER_FUNCTION(wait_for_event, cuStreamWaitEvent, 3020);
  SHOAL_DRIVER_FUNCTION(await_event, cuEventSynchronize, 2000);
  SHOAL_DRIVER_FUNCTION(capture_status, cuStreamIsCapturing, 10000);
  SHOAL_DRIVER_FUNCTION(capture_info, cuStreamGetCaptureInfo, 11030);
  SHOAL_DRIVER_FUNCTION(create_user_object, cuUserObjectCreate, 11030);
  SHOAL_DRIVER_FUNCTION(release_user_object, cuUserObjectRelease, 11030);
  SHOAL_DRIVER_FUNCTION(retain_user_object, cuGraphRetainUserObject, 11030);
  SHOAL_DRIVER_FUNCTION(create_context, cuCtxCreate, 3020);
  SHOAL_DRIVER_FUNCTION(push_context, cuCtxPushCurrent, 4000);
  SHOAL_DRIVER_FUNCTION(pop_context, cuCtxPopCurrent, 4000);
  SHOAL_DRIVER_FUNCTION(can_access_peer, cuDeviceCanAccessPeer, 4000);
  SHOAL_DRIVER_FUNCTION(enable_peer_access, cuCtxEnablePeerAccess, 4000);
  SHOAL_DRIVER_FUNCTION(allocate_pinned, cuMemHostAlloc, 2020);
  SHOAL_DRIVER_FUNCTION(free_pinned, cuMemFreeHost, 2000);
  SHOAL_DRIVER_FUNCTION(pointer_attributes, cuPointerGetAttributes, 7000);
  SHOAL_DRIVER_FUNCTION(copy, cuMemcpyAsync, 4000);
  SHOAL_DRIVER_FUNCTION(copy_to_peer, cuMemcpyPeerAsync, 4000);
  SHOAL_DRIVER_FUNCTION(copy_rows_to_peer, cuMemcpy3DPeerAsync, 4000);
#undef SHOAL_DRIVER_FUNCTION
};

}  // namespace shoal::detail
