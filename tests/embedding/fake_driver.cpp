// A libcuda.so.1 that shows one sm_90 card and runs no kernel, so that the CUDA back end's host code runs
// where there is no GPU. It keeps account of contexts, allocations and captures.
//
// FAKE_CUDA_PEERS shows several instead. It has a word for each card, with a letter for what that card can do
// about each other: n, no peer access; y, turn it on; a, it is on already; f, the card's table is full; e,
// fail.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cuda.h>

namespace {

CUresult succeed() { return CUDA_SUCCESS; }

int number_in(const char* variable, int usual) {
  const char* text = std::getenv(variable);
  return text == nullptr ? usual : std::stoi(text);
}

// A child that is forked after the start can use nothing.
CUresult start() {
  static const pid_t starter = getpid();
  return getpid() == starter ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

std::string peers = std::getenv("FAKE_CUDA_PEERS") == nullptr ? "n" : std::getenv("FAKE_CUDA_PEERS");
const int cards = 1 + static_cast<int>(std::ranges::count(peers, ','));

char& peer(CUdevice from, CUdevice to) { return peers.at(from * (cards + 1) + to); }

// A context is the address of its card's entry.
std::array<char, 16> contexts;

// Has no destructor, since a static plan may outlast the thread's objects.
struct ContextStack {
  std::array<CUcontext, 16> contexts;
  std::size_t depth;

  [[nodiscard]] CUcontext top() const { return depth == 0 ? nullptr : contexts.at(depth - 1); }
};
thread_local ContextStack entered;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
thread_local bool in_user_object = false;

struct Allocation {
  std::size_t bytes;
  unsigned long long id;
  CUmemorytype type;
  CUcontext context;  // none if it is from a pool
  CUdevice card;
  std::string uploaded = {};
};

struct UserObject {
  void* data;
  CUhostFn destroy;
};

// No host has memory there.
constexpr CUdeviceptr first_address = 1ULL << 56;

struct State {
  std::recursive_mutex mutex;
  std::map<CUdeviceptr, Allocation> allocations;
  CUdeviceptr next_address = first_address;
  unsigned long long next_id = 1;
  int resets = 0;
  int pools = 0;
  std::vector<UserObject>* capture = nullptr;  // on every stream
  void (*on_launch)(const void*) = nullptr;
};
State& state = *new State;

// What would spoil a capture, or is forbidden to a user object, ends the test.
void unsafe_call() {
  if (in_user_object || (state.capture != nullptr && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED))
    std::abort();
}

std::pair<const CUdeviceptr, Allocation>* allocation_at(CUdeviceptr address) {
  auto found = state.allocations.upper_bound(address);
  if (found == state.allocations.begin()) return nullptr;
  --found;
  return address - found->first < found->second.bytes ? &*found : nullptr;
}

CUdevice card_of(CUcontext context) {
  return static_cast<CUdevice>(reinterpret_cast<char*>(context) - contexts.data());
}

CUresult device_count(int* count) {
  *count = cards;
  return start();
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
  entered.contexts.at(entered.depth++) = context;
  return CUDA_SUCCESS;
}

CUresult pop_context(CUcontext* context) {
  *context = entered.contexts.at(--entered.depth);
  return CUDA_SUCCESS;
}

CUresult current_context(CUcontext* context) {
  *context = entered.top();
  return CUDA_SUCCESS;
}

CUresult set_context(CUcontext context) {
  if (entered.depth > 0) --entered.depth;
  return context == nullptr ? CUDA_SUCCESS : push_context(context);
}

CUresult context_device(CUdevice* device) {
  *device = card_of(entered.top());
  return CUDA_SUCCESS;
}

CUresult context_id(CUcontext context, unsigned long long* id) {
  if (context == nullptr) context = entered.top();
  if (context == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  *id = state.resets * contexts.size() + card_of(context);
  return CUDA_SUCCESS;
}

// Every stream is the first card's.
CUresult stream_context(CUstream /*stream*/, CUcontext* context) { return retain_context(context, 0); }

CUresult can_access_peer(int* can, CUdevice from, CUdevice to) {
  *can = peer(from, to) == 'n' ? 0 : 1;
  return CUDA_SUCCESS;
}

CUresult enable_peer_access(CUcontext other, unsigned /*flags*/) {
  switch (char& access = peer(card_of(entered.top()), card_of(other))) {
    case 'y': access = 'a'; return CUDA_SUCCESS;
    case 'a': return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    case 'f': return CUDA_ERROR_TOO_MANY_PEERS;
    default: return CUDA_ERROR_UNKNOWN;
  }
}

CUresult device_attribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *value = number_in("FAKE_CUDA_MULTIPROCESSORS", 1);
  if (which == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS) *value = number_in("FAKE_CUDA_PAGEABLE", 0);
  return CUDA_SUCCESS;
}

CUresult driver_version(int* version) {
  *version = number_in("FAKE_CUDA_VERSION", 0);
  return CUDA_SUCCESS;
}

CUresult allocate(CUdeviceptr* address, std::size_t bytes) {
  const std::scoped_lock lock(state.mutex);
  unsafe_call();
  *address = state.next_address;
  state.next_address += (bytes + 255) / 256 * 256;
  state.allocations[*address] = {bytes, state.next_id++, CU_MEMORYTYPE_DEVICE, entered.top(),
                                 card_of(entered.top())};
  return CUDA_SUCCESS;
}

CUresult free_memory(CUdeviceptr address) {
  const std::scoped_lock lock(state.mutex);
  unsafe_call();
  if (state.allocations.erase(address) == 0) std::abort();
  return CUDA_SUCCESS;
}

template <int Change>
CUresult count_pool() {
  const std::scoped_lock lock(state.mutex);
  unsafe_call();
  state.pools += Change;
  return CUDA_SUCCESS;
}

CUresult upload(CUdeviceptr to, const void* from, std::size_t bytes, CUstream /*stream*/) {
  const std::scoped_lock lock(state.mutex);
  if (const auto found = state.allocations.find(to); found != state.allocations.end())
    found->second.uploaded.assign(static_cast<const char*>(from), bytes);
  return CUDA_SUCCESS;
}

CUresult pointer_attribute(void* value, CUpointer_attribute which, CUdeviceptr address) {
  const std::scoped_lock lock(state.mutex);
  const auto* found = allocation_at(address);
  if (found == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const Allocation& own = found->second;
  const auto give = [value](auto answer) {
    *static_cast<decltype(answer)*>(value) = answer;
    return CUDA_SUCCESS;
  };
  switch (which) {
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return give(own.id);
    case CU_POINTER_ATTRIBUTE_CONTEXT: return give(own.context);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(unsigned{own.type});
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return give(own.card);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: break;
    default: return CUDA_ERROR_INVALID_VALUE;
  }
  if (entered.top() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
  const CUdevice card = card_of(entered.top());
  const bool reaches = own.type == CU_MEMORYTYPE_HOST || own.card == card || peer(card, own.card) == 'a';
  return reaches ? give(address) : CUDA_ERROR_INVALID_VALUE;
}

CUresult pointer_attributes(unsigned count, const CUpointer_attribute* which, void** values,
                            CUdeviceptr address) {
  for (unsigned i = 0; i < count; ++i) pointer_attribute(values[i], which[i], address);
  return CUDA_SUCCESS;
}

CUresult exchange_capture_mode(CUstreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return CUDA_SUCCESS;
}

CUresult capture_status(CUstream /*stream*/, CUstreamCaptureStatus* status) {
  *status = state.capture == nullptr ? CU_STREAM_CAPTURE_STATUS_NONE : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return CUDA_SUCCESS;
}

CUresult capture_info(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* /*id*/, CUgraph* graph) {
  *graph = reinterpret_cast<CUgraph>(state.capture);
  return capture_status(stream, status);
}

CUresult create_user_object(CUuserObject* object, void* data, CUhostFn destroy) {
  *object = reinterpret_cast<CUuserObject>(new UserObject{data, destroy});
  return CUDA_SUCCESS;
}

CUresult retain_user_object(CUgraph graph, CUuserObject object, unsigned count, unsigned flags) {
  if (count != 1 || flags != CU_GRAPH_USER_OBJECT_MOVE) return CUDA_ERROR_NOT_SUPPORTED;
  const auto* own = reinterpret_cast<UserObject*>(object);
  reinterpret_cast<std::vector<UserObject>*>(graph)->push_back(*own);
  delete own;
  return CUDA_SUCCESS;
}

CUresult launch(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, CUstream,
                void** parameters) {
  if (state.on_launch != nullptr) state.on_launch(parameters[0]);
  return start();
}

}  // namespace

extern "C" {

/// The bytes that are allocated on all cards.
long long fake_allocated() {
  const std::scoped_lock lock(state.mutex);
  long long bytes = 0;
  for (const auto& [address, own] : state.allocations)
    bytes += own.type == CU_MEMORYTYPE_DEVICE ? own.bytes : 0;
  return bytes;
}

/// What was uploaded to the allocation that holds all of these bytes, and how far into it they start. Null if
/// there is none.
const std::string* fake_find(const void* address, std::size_t bytes, std::size_t* offset) {
  const std::scoped_lock lock(state.mutex);
  const auto* found = allocation_at(reinterpret_cast<CUdeviceptr>(address));
  if (found == nullptr) return nullptr;
  *offset = reinterpret_cast<CUdeviceptr>(address) - found->first;
  return *offset + bytes <= found->second.bytes ? &found->second.uploaded : nullptr;
}

/// Makes memory known: as pinned, or else as that of the first card's pool.
void fake_adopt(const void* address, std::size_t bytes, bool pinned) {
  state.allocations[reinterpret_cast<CUdeviceptr>(address)] = {
      bytes, state.next_id++, pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, nullptr, 0};
}

int fake_pools() { return state.pools; }

void fake_reset() {
  state.allocations.clear();
  state.next_address = first_address;
  ++state.resets;
}

void fake_on_launch(void (*observer)(const void* parameter)) { state.on_launch = observer; }

void fake_begin_capture() { state.capture = new std::vector<UserObject>; }
void* fake_end_capture() { return std::exchange(state.capture, nullptr); }

void fake_destroy_graph(void* graph) {
  const auto* objects = static_cast<std::vector<UserObject>*>(graph);
  in_user_object = true;
  for (const UserObject& object : *objects) object.destroy(object.data);
  in_user_object = false;
  delete objects;
}

/// The table as it now stands.
const char* fake_peers() { return peers.c_str(); }

}  // extern "C"

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): cuda.h's style is not ours
CUresult cuGetProcAddress(const char* symbol, void** entry, int /*version*/, cuuint64_t /*flags*/,
                          CUdriverProcAddressQueryResult* /*status*/) {
  const std::string_view name = symbol;
  *entry = reinterpret_cast<void*>(succeed);
  const auto offer = [&](std::string_view own, auto function) {
    if (name == own) *entry = reinterpret_cast<void*>(function);
  };
  offer("cuInit", start);
  offer("cuDeviceGetCount", device_count);
  offer("cuDeviceGetAttribute", device_attribute);
  offer("cuDriverGetVersion", driver_version);
  offer("cuDeviceGet", device_get);
  offer("cuDevicePrimaryCtxRetain", retain_context);
  offer("cuCtxPushCurrent", push_context);
  offer("cuCtxPopCurrent", pop_context);
  offer("cuCtxGetCurrent", current_context);
  offer("cuCtxSetCurrent", set_context);
  offer("cuCtxGetDevice", context_device);
  offer("cuCtxGetId", context_id);
  offer("cuStreamGetCtx", stream_context);
  offer("cuDeviceCanAccessPeer", can_access_peer);
  offer("cuCtxEnablePeerAccess", enable_peer_access);
  offer("cuMemAlloc", allocate);
  offer("cuMemFree", free_memory);
  offer("cuMemPoolCreate", count_pool<1>);
  offer("cuMemPoolDestroy", count_pool<-1>);
  offer("cuMemAllocFromPoolAsync", allocate);
  offer("cuMemFreeAsync", free_memory);
  offer("cuMemcpyHtoDAsync", upload);
  offer("cuPointerGetAttribute", pointer_attribute);
  offer("cuPointerGetAttributes", pointer_attributes);
  offer("cuThreadExchangeStreamCaptureMode", exchange_capture_mode);
  offer("cuStreamIsCapturing", capture_status);
  offer("cuStreamGetCaptureInfo", capture_info);
  offer("cuUserObjectCreate", create_user_object);
  offer("cuGraphRetainUserObject", retain_user_object);
  offer("cuLaunchKernel", launch);
  return CUDA_SUCCESS;
}
