#include "handle.hpp"

#include <shoal/batched.h>

#include <shoal/shoal.hpp>

#include "given.hpp"

using shoal::c::guarded;
using shoal::c::opened;
using shoal::c::required;

namespace {

shoalStatus_t create_handle(const char* function, shoalHandle_t* handle, int device,
                            const shoalOptions_t* given) {
  return guarded(function, [&] {
    required("handle", handle) = nullptr;
    shoal::EngineOptions options = shoal::c::engine_options(given);
    options.device = shoal::c::device_of("device", device);
    *handle = new shoalHandle{shoal::Engine(options)};
  });
}

}  // namespace

const char* shoalGetVersionString() { return shoal::version().data(); }

shoalStatus_t shoalGetDeviceCount(int* count) {
  return guarded(__func__, [&] { required("count", count) = shoal::Device::cuda_count(); });
}

shoalStatus_t shoalCreate(shoalHandle_t* handle) {
  return create_handle(__func__, handle, SHOAL_DEVICE_CURRENT, nullptr);
}

shoalStatus_t shoalCreateOnDevice(shoalHandle_t* handle, int device) {
  return create_handle(__func__, handle, device, nullptr);
}

shoalStatus_t shoalCreateWithOptions(shoalHandle_t* handle, int device, const shoalOptions_t* options) {
  return create_handle(__func__, handle, device, options);
}

shoalStatus_t shoalDestroy(shoalHandle_t handle) {
  return guarded(__func__, [&] { delete &opened(handle); });
}

shoalStatus_t shoalSetStream(shoalHandle_t handle, shoalStream_t stream) {
  return guarded(__func__, [&] { opened(handle).stream = stream; });
}

shoalStatus_t shoalGetStream(shoalHandle_t handle, shoalStream_t* stream) {
  return guarded(__func__, [&] { required("stream", stream) = opened(handle).stream; });
}

shoalStatus_t shoalSynchronize(shoalHandle_t handle, shoalStream_t stream) {
  return guarded(__func__, [&] { opened(handle).engine.synchronize(stream); });
}

shoalStatus_t shoalGetCounters(shoalHandle_t handle, shoalCounters_t* counters) {
  return guarded(__func__, [&] {
    const shoal::Counters own = opened(handle).engine.counters();
    required("counters", counters) = {own.memory_hits, own.disk_hits, own.compiled, own.unstored};
  });
}

shoalStatus_t shoalSetPointerMode(shoalHandle_t handle, shoalPointerMode_t mode) {
  return guarded(__func__, [&] {
    opened(handle);
    if (mode == SHOAL_POINTER_MODE_HOST) return;
    shoal::c::refuse_value(
        "mode", mode, "but alpha and beta must be in host memory: use SHOAL_POINTER_MODE_HOST",
        mode == SHOAL_POINTER_MODE_DEVICE ? SHOAL_STATUS_NOT_SUPPORTED : SHOAL_STATUS_INVALID_VALUE);
  });
}

shoalStatus_t shoalCreate_v2(shoalHandle_t* handle) { return shoalCreate(handle); }
shoalStatus_t shoalDestroy_v2(shoalHandle_t handle) { return shoalDestroy(handle); }
shoalStatus_t shoalSetStream_v2(shoalHandle_t handle, shoalStream_t stream) {
  return shoalSetStream(handle, stream);
}
shoalStatus_t shoalGetStream_v2(shoalHandle_t handle, shoalStream_t* stream) {
  return shoalGetStream(handle, stream);
}
shoalStatus_t shoalSetPointerMode_v2(shoalHandle_t handle, shoalPointerMode_t mode) {
  return shoalSetPointerMode(handle, mode);
}
