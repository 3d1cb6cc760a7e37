// A member on a GPU: queues are streams, and marks are events.
#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "cuda/cuda_driver.hpp"
#include "cuda/cuda_reach.hpp"
#include "cuda/cuda_store.hpp"
#include "port.hpp"
#include "refuse.hpp"

namespace shoal::detail::group {
namespace {

// As with the primary ones, none is ever released: a DistributedMatrix or a workspace may be in it.
CUcontext context_of(const Driver& driver, CUdevice device, int twin) {
  CUcontext context = nullptr;
  if (twin == 0) {
    driver.check(driver.retain_primary_context(&context, device), "making a context");
    return context;
  }
  static std::mutex mutex;
  static auto& twins = *new std::map<std::pair<CUdevice, int>, CUcontext>;
  const std::scoped_lock lock(mutex);
  if (const auto found = twins.find({device, twin}); found != twins.end()) return found->second;
  driver.check(driver.create_context(&context, 0, device), "making another context");
  driver.check(driver.pop_context(&context), "leaving a context");
  return twins[{device, twin}] = context;
}

class Entered {
 public:
  explicit Entered(CUcontext context) { driver_.check(driver_.push_context(context), "entering a context"); }
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;

  ~Entered() {
    CUcontext left = nullptr;
    driver_.pop_context(&left);
  }

 private:
  const Driver& driver_ = Driver::get();
};

// A device reset, and the driver's exit, free all that a context held and take its identity.
class Lifetime {
 public:
  explicit Lifetime(CUcontext context) : context_(context) {
    driver_.check(driver_.context_id(context, &id_), "reading a context");
  }

  [[nodiscard]] bool lasts() const {
    unsigned long long id = 0;
    return driver_.context_id(context_, &id) == CUDA_SUCCESS && id == id_;
  }

  template <class Release>
  void release(const Release& action) const {
    if (!lasts() || driver_.push_context(context_) != CUDA_SUCCESS) return;
    action();
    CUcontext left = nullptr;
    driver_.pop_context(&left);
  }

 private:
  const Driver& driver_ = Driver::get();
  CUcontext context_;
  unsigned long long id_ = 0;
};

// The driver's two descriptions of a pitched copy name their members alike.
template <class Description>
Description describe(const Rows& rows, const Residence& from, const Residence& to) {
  Description copy{};
  copy.srcMemoryType = from.on_gpu() ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
  copy.srcDevice = from.on_gpu() ? address_of(rows.from) : 0;
  copy.srcHost = from.on_gpu() ? nullptr : rows.from;
  copy.srcPitch = rows.from_pitch;
  copy.dstMemoryType = to.on_gpu() ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
  copy.dstDevice = to.on_gpu() ? address_of(rows.to) : 0;
  copy.dstHost = to.on_gpu() ? nullptr : rows.to;
  copy.dstPitch = rows.to_pitch;
  copy.WidthInBytes = rows.width;
  copy.Height = rows.count;
  return copy;
}

class CudaPort final : public Port {
 public:
  explicit CudaPort(const Seat& seat)
      : device_(seat.device.ordinal().value()), context_(context_of(driver_, device_, seat.twin)) {
    const Entered entered(context_);
    for (Lane& lane : lanes_) {
      CUstream stream = nullptr;
      driver_.check(driver_.create_stream(&stream, CU_STREAM_NON_BLOCKING), "making a stream");
      lane.stream = owned(stream, driver_.destroy_stream);
      for (auto& mark : lane.marks) {
        CUevent event = nullptr;
        driver_.check(driver_.create_event(&event, CU_EVENT_DISABLE_TIMING), "making an event");
        mark = owned(event, driver_.destroy_event);
      }
    }
  }

  [[nodiscard]] Place locate(const void* address) const override {
    const Entered entered = enter();
    const Residence residence = find(address);
    if (residence.on_gpu()) return residence.context == context_ ? Place::own : Place::other;
    return residence.type == CU_MEMORYTYPE_HOST ? Place::pinned : Place::pageable;
  }

  [[nodiscard]] Size reach_from(const void* address) const override {
    const Entered entered = enter();
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void* values[] = {&start, &bytes};
    driver_.check(driver_.pointer_attributes(std::size(names), names, values, address_of(address)),
                  "asking where an operand ends");
    return static_cast<Size>(start + bytes - address_of(address));
  }

  Route connect(const Seat& other) override {
    const Entered entered = enter();
    const CUdevice device = other.device.ordinal().value();
    return route_to(context_of(driver_, device, other.twin), device);
  }

  std::shared_ptr<std::byte> allocate(Size bytes) override {
    const Entered entered = enter();
    CUdeviceptr address = 0;
    driver_.check(driver_.allocate(&address, bytes), fmt::format("allocating {} bytes", bytes));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own type
    return owned(reinterpret_cast<std::byte*>(address),
                 [free = driver_.free](std::byte* data) { free(address_of(data)); });
  }

  std::shared_ptr<std::byte> allocate_pinned(Size bytes) override {
    const Entered entered = enter();
    void* data = nullptr;
    driver_.check(driver_.allocate_pinned(&data, bytes, 0), fmt::format("pinning {} bytes", bytes));
    return owned(static_cast<std::byte*>(data), driver_.free_pinned);
  }

  void follow(Stream stream, std::span<const void* const> operands) override {
    CUstream handle = driver_handle(stream);
    std::set<CUcontext> contexts;
    if (is_default(handle)) {
      CUcontext current = nullptr;
      driver_.check(driver_.current_context(&current), "reading the context");
      contexts.insert(current);
      const Entered entered = enter();
      for (const void* address : operands) contexts.insert(find(address).context);
      contexts.erase(nullptr);
    } else {
      contexts.insert(context_of_stream(driver_, handle));
    }
    for (CUcontext context : contexts) {
      const Entered entered(context);
      CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
      driver_.check(driver_.capture_status(handle, &capture), "asking about a stream");
      if (capture != CU_STREAM_CAPTURE_STATUS_NONE)
        refuse("the stream is being captured, but a group's calls wait, so no graph can hold them");
      driver_.check(driver_.synchronize(handle), "waiting for the caller's stream");
    }
  }

  void copy(Queue queue, const Rows& rows) override {
    const Entered entered = enter();
    const Residence from = find(rows.from);
    const Residence to = find(rows.to);
    const bool crosses = from.on_gpu() && to.on_gpu() && from.context != to.context;
    driver_.check(crosses ? copy_across(queue, rows, from, to) : copy_within(queue, rows, from, to),
                  crosses ? "copying between contexts" : "copying");
  }

  void launch(Queue queue, const std::function<void(Stream)>& work) override {
    const Entered entered = enter();
    work(stream(queue));
  }

  void mark(Queue queue, int slot) override {
    const Entered entered = enter();
    driver_.check(driver_.record_event(event(queue, slot), stream(queue)), "recording an event");
  }

  void wait(Queue queue, Queue other, int slot) override {
    const Entered entered = enter();
    driver_.check(driver_.wait_for_event(stream(queue), event(other, slot), 0), "ordering two streams");
  }

  void await(int slot) override {
    const Entered entered = enter();
    driver_.check(driver_.await_event(event(Queue::out, slot)), "waiting for results");
  }

  void drain() override {
    const Entered entered = enter();
    std::array<CUresult, 3> results{};
    std::ranges::transform(lanes_, results.begin(),
                           [&](const Lane& lane) { return driver_.synchronize(lane.stream.get()); });
    for (const CUresult result : results) driver_.check(result, "waiting for a stream");
  }

 private:
  struct Lane {
    std::shared_ptr<CUstream_st> stream;
    std::array<std::shared_ptr<CUevent_st>, max_slots> marks;
  };

  template <class T, class Free>
  [[nodiscard]] std::shared_ptr<T> owned(T* object, Free free) const {
    return {object, [lifetime = lifetime_, free](T* last) { lifetime.release([&] { free(last); }); }};
  }

  [[nodiscard]] Entered enter() const {
    if (!lifetime_.lasts())
      throw Error(Error::Kind::device, fmt::format("cuda:{} has been reset: make a new group", device_));
    return Entered(context_);
  }

  [[nodiscard]] CUstream stream(Queue queue) const { return lanes_[static_cast<int>(queue)].stream.get(); }
  [[nodiscard]] CUevent event(Queue queue, int slot) const {
    return lanes_[static_cast<int>(queue)].marks[slot].get();
  }

  [[nodiscard]] Residence find(const void* address) const {
    Residence found;
    if (address == nullptr) return found;
    driver_.check(find_residence(driver_, address, found), "asking where an operand is");
    // Memory from a pool belongs to a device, and to no context.
    if (found.on_gpu() && found.context == nullptr) found.context = context_of(driver_, found.device, 0);
    return found;
  }

  Route route_to(CUcontext context, CUdevice device) {
    if (device == device_) return Route::same_device;
    if (const auto known = routes_.find(context); known != routes_.end()) return known->second;
    int possible = 0;
    driver_.check(driver_.can_access_peer(&possible, device_, device), "asking about peer access");
    const CUresult result =
        possible != 0 ? driver_.enable_peer_access(context, 0) : CUDA_ERROR_PEER_ACCESS_UNSUPPORTED;
    if (result == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED || result == CUDA_ERROR_TOO_MANY_PEERS)
      return routes_[context] = Route::host;
    if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED) driver_.check(result, "turning on peer access");
    return routes_[context] = Route::peer;
  }

  [[nodiscard]] CUresult copy_within(Queue queue, const Rows& rows, const Residence& from,
                                     const Residence& to) const {
    if (rows.count == 1)
      return driver_.copy(address_of(rows.to), address_of(rows.from), rows.width, stream(queue));
    const auto copy = describe<CUDA_MEMCPY2D>(rows, from, to);
    return driver_.copy_rows(&copy, stream(queue));
  }

  CUresult copy_across(Queue queue, const Rows& rows, const Residence& from, const Residence& to) {
    // An operand may be on a GPU outside the group.
    route_to(from.context, from.device);
    route_to(to.context, to.device);
    if (rows.count == 1) {
      return driver_.copy_to_peer(address_of(rows.to), to.context, address_of(rows.from), from.context,
                                  rows.width, stream(queue));
    }
    auto copy = describe<CUDA_MEMCPY3D_PEER>(rows, from, to);
    copy.srcContext = from.context;
    copy.dstContext = to.context;
    copy.srcHeight = copy.dstHeight = rows.count;
    copy.Depth = 1;
    return driver_.copy_rows_to_peer(&copy, stream(queue));
  }

  const Driver& driver_ = Driver::get();
  CUdevice device_;
  CUcontext context_;
  Lifetime lifetime_{context_};
  std::array<Lane, 3> lanes_;
  std::map<CUcontext, Route> routes_;
};

}  // namespace

std::unique_ptr<Port> make_cuda_port(const Seat& seat) { return std::make_unique<CudaPort>(seat); }

}  // namespace shoal::detail::group
