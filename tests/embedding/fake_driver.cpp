// A libcuda.so.1 that shows one sm_90 card and does nothing, so that the CUDA back end's host code runs
// where there is no GPU.
#include <cstdlib>
#include <string>
#include <string_view>

#include <cuda.h>

namespace {

CUresult succeed() { return CUDA_SUCCESS; }

CUresult device_count(int* count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult device_attribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *value = 1;
  return CUDA_SUCCESS;
}

CUresult driver_version(int* version) {
  const char* chosen = std::getenv("FAKE_CUDA_VERSION");
  *version = chosen == nullptr ? 0 : std::stoi(chosen);
  return CUDA_SUCCESS;
}

CUresult allocate(CUdeviceptr* address, std::size_t bytes) {
  static CUdeviceptr next = 4096;
  *address = next;
  next += (bytes + 255) / 256 * 256;
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): cuda.h's style is not ours
CUresult cuGetProcAddress(const char* symbol, void** entry, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*status*/) {
  const std::string_view name = symbol;
  *entry = reinterpret_cast<void*>(succeed);
  if (name == "cuDeviceGetCount") *entry = reinterpret_cast<void*>(device_count);
  if (name == "cuDeviceGetAttribute") *entry = reinterpret_cast<void*>(device_attribute);
  if (name == "cuDriverGetVersion") *entry = reinterpret_cast<void*>(driver_version);
  if (name == "cuMemAlloc") *entry = reinterpret_cast<void*>(allocate);
  return CUDA_SUCCESS;
}
