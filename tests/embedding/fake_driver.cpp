// A libcuda.so.1 that shows one sm_90 card and does nothing, so that the CUDA back end's host code runs
// where there is no GPU.
//
// FAKE_CUDA_PEERS shows several instead. It has a word for each card, with a letter for what that card can do
// about each other: n, no peer access; y, turn it on; a, it is on already; f, the card's table is full; e,
// fail.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include <cuda.h>

namespace {

CUresult succeed() { return CUDA_SUCCESS; }

std::string peers = std::getenv("FAKE_CUDA_PEERS") == nullptr ? "n" : std::getenv("FAKE_CUDA_PEERS");
const int cards = 1 + static_cast<int>(std::ranges::count(peers, ','));

char& peer(CUdevice from, CUdevice to) { return peers.at(from * (cards + 1) + to); }

// A context is the address of its card's entry.
std::array<char, 16> contexts;
thread_local std::vector<CUcontext> entered;

CUdevice card_of(CUcontext context) {
  return static_cast<CUdevice>(reinterpret_cast<char*>(context) - contexts.data());
}

CUresult device_count(int* count) {
  *count = cards;
  return CUDA_SUCCESS;
}

CUresult device_get(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult retain_context(CUcontext* context, CUdevice device) {
  *context = reinterpret_cast<CUcontext>(&contexts.at(device));
  return CUDA_SUCCESS;
}

CUresult push_context(CUcontext context) {
  entered.push_back(context);
  return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext* context) {
  *context = entered.back();
  entered.pop_back();
  return CUDA_SUCCESS;
}

CUresult can_access_peer(int* can, CUdevice from, CUdevice to) {
  *can = peer(from, to) == 'n' ? 0 : 1;
  return CUDA_SUCCESS;
}

CUresult enable_peer_access(CUcontext other, unsigned /*flags*/) {
  switch (char& state = peer(card_of(entered.back()), card_of(other))) {
    case 'y': state = 'a'; return CUDA_SUCCESS;
    case 'a': return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    case 'f': return CUDA_ERROR_TOO_MANY_PEERS;
    default: return CUDA_ERROR_UNKNOWN;
  }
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

/// The table as it now stands.
extern "C" const char* fake_peers() { return peers.c_str(); }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): cuda.h's style is not ours
CUresult cuGetProcAddress(const char* symbol, void** entry, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*status*/) {
  const std::string_view name = symbol;
  *entry = reinterpret_cast<void*>(succeed);
  if (name == "cuDeviceGetCount") *entry = reinterpret_cast<void*>(device_count);
  if (name == "cuDeviceGetAttribute") *entry = reinterpret_cast<void*>(device_attribute);
  if (name == "cuDriverGetVersion") *entry = reinterpret_cast<void*>(driver_version);
  if (name == "cuDeviceGet") *entry = reinterpret_cast<void*>(device_get);
  if (name == "cuDevicePrimaryCtxRetain") *entry = reinterpret_cast<void*>(retain_context);
  if (name == "cuCtxPushCurrent") *entry = reinterpret_cast<void*>(push_context);
  if (name == "cuCtxPopCurrent") *entry = reinterpret_cast<void*>(pop_context);
  if (name == "cuDeviceCanAccessPeer") *entry = reinterpret_cast<void*>(can_access_peer);
  if (name == "cuCtxEnablePeerAccess") *entry = reinterpret_cast<void*>(enable_peer_access);
  if (name == "cuMemAlloc") *entry = reinterpret_cast<void*>(allocate);
  return CUDA_SUCCESS;
}
