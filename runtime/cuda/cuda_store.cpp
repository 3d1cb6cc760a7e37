#include "cuda/cuda_store.hpp"

#include <utility>

#include <fmt/format.h>

namespace shoal::detail {
namespace {

// Only ever grows, so it can be searched with no lock, and a graph may outlive everything else.
std::atomic<Store*> first_store = nullptr;

struct GraphShares {
  std::vector<Share> shares;
  std::atomic<bool>& untidy;

  // On a thread of the driver's, where no CUDA call is allowed.
  static void CUDA_CB drop(void* self) {
    std::atomic<bool>& untidy = static_cast<GraphShares*>(self)->untidy;
    delete static_cast<GraphShares*>(self);
    untidy = true;
  }
};

}  // namespace

unsigned long long allocation_id(const Driver& driver, const void* data) {
  unsigned long long id = 0;
  return driver.pointer_attribute(&id, CU_POINTER_ATTRIBUTE_BUFFER_ID, address_of(data)) == CUDA_SUCCESS
             ? id
             : ~0ULL;
}

CUcontext context_of_stream(const Driver& driver, CUstream stream) {
  CUcontext context = nullptr;
  // Some drivers refuse a green context's stream, which is used from the context that it was made in.
  if (is_default(stream) || driver.stream_context(stream, &context) != CUDA_SUCCESS)
    driver.check(driver.current_context(&context), "reading the context");
  return context;
}

// It throws nothing, since memory is freed in it, and the call that follows fails as well.
Aside::Aside(const Driver& driver, CUcontext context) : driver_(driver) {
  driver.current_context(&displaced_);
  driver.set_context(context);
  driver.exchange_capture_mode(&mode_);
}

Aside::~Aside() {
  driver_.exchange_capture_mode(&mode_);
  driver_.set_context(displaced_);
}

Store& Store::of(const Driver& driver, CUstream stream) {
  CUcontext context = context_of_stream(driver, stream);
  unsigned long long id = 0;
  driver.check(driver.context_id(context, &id), "reading a stream's context");
  const auto find = [id] {
    Store* store = first_store;
    while (store != nullptr && store->id_ != id) store = store->next_;
    return store;
  };
  if (Store* found = find()) return *found;

  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (Store* found = find()) return *found;
  first_store = new Store(driver, context, id, first_store);
  return *first_store;
}

void Store::tidy() {
  for (Store* store = first_store; store != nullptr; store = store->next_) {
    if (store->untidy_) const Visit visit(*store);
  }
}

// Errors are dropped: at process exit the driver may have gone first.
Store::Visit::Visit(Store& store) : store_(store), lock_(store.mutex_) {
  store.untidy_ = false;
  std::erase_if(store.allocations_, [&store](const Share& share) {
    // Only a visit can raise a count from 1.
    if (share.use_count() > 1) return false;
    if (allocation_id(store.driver_, share->data) == share->id) {
      const Aside aside(store.driver_, store.context_);
      store.driver_.free(address_of(share->data));
    }
    return true;
  });
}

Share Store::Visit::add(std::int64_t bytes, std::span<const std::byte> contents, bool pooled,
                        std::string_view purpose) const {
  const Driver& driver = store_.driver_;
  const std::string doing = fmt::format("allocating {} bytes for {}", bytes, purpose);
  const auto allocation = std::make_shared<Allocation>();
  store_.allocations_.reserve(store_.allocations_.size() + 1);

  const Aside aside(driver, store_.context_);
  CUstream own = nullptr;
  driver.check(driver.create_stream(&own, CU_STREAM_NON_BLOCKING), "making a stream");
  const std::unique_ptr<CUstream_st, decltype(driver.destroy_stream)> owner(own, driver.destroy_stream);
  CUdeviceptr address = 0;
  driver.check(driver.allocate(&address, bytes), doing);
  CUresult result = driver.copy_to_device(address, contents.data(), contents.size(), own);
  if (result == CUDA_SUCCESS) result = driver.synchronize(own);
  if (result != CUDA_SUCCESS) driver.free(address);
  driver.check(result, doing);

  auto* data = reinterpret_cast<unsigned char*>(address);  // NOLINT(performance-no-int-to-ptr): the driver's
  *allocation = {data, bytes, pooled, allocation_id(driver, data)};
  return store_.allocations_.emplace_back(allocation);
}

void Store::share_with_graph(CUstream stream, const std::vector<Share>& shares) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUgraph graph = nullptr;
  driver_.check(driver_.capture_info(stream, &status, nullptr, &graph, nullptr, nullptr),
                "asking about a stream");
  if (status != CU_STREAM_CAPTURE_STATUS_ACTIVE) return;

  constexpr std::string_view doing = "tying a plan's memory to a graph";
  // The thread may have no context.
  const Aside aside(driver_, context_);
  auto* own = new GraphShares{shares, untidy_};
  CUuserObject object = nullptr;
  const CUresult made =
      driver_.create_user_object(&object, own, GraphShares::drop, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  if (made != CUDA_SUCCESS) delete own;
  driver_.check(made, doing);
  const CUresult moved = driver_.retain_user_object(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  if (moved != CUDA_SUCCESS) driver_.release_user_object(object, 1);
  driver_.check(moved, doing);
}

Lease::~Lease() {
  for (const Entry* entry = first_; entry != nullptr;) {
    Store& store = entry->store;
    delete std::exchange(entry, entry->next);
    const Store::Visit visit(store);
  }
}

const Holding& Lease::for_launch(CUstream stream) const {
  const Entry& entry = entry_in(Store::of(driver_, stream));
  entry.store.share_with_graph(stream, entry.holding.shares);
  return entry.holding;
}

const Lease::Entry& Lease::entry_in(Store& store) const {
  const auto find = [&] {
    const Entry* entry = first_;
    while (entry != nullptr && &entry->store != &store) entry = entry->next;
    return entry;
  };
  if (const Entry* found = find()) return *found;

  const std::scoped_lock lock(mutex_);
  if (const Entry* found = find()) return *found;
  first_ = new Entry{store, make_(Store::Visit(store)), first_};
  return *first_;
}

}  // namespace shoal::detail
