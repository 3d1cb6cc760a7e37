#include "cuda/cuda_handover.hpp"

#include <map>
#include <mutex>
#include <optional>

#include "cuda/cuda_store.hpp"
#include "cuda/on_device.hpp"

namespace shoal::detail {
namespace {

// The workspace's locks cannot serve: a block that waited for memory which is held from one kernel to the
// next could keep that next kernel from starting.
class CudaHandover final : public Handover {
 public:
  explicit CudaHandover(CUdevice device) : device_(device) {
    const OnDevice context(driver_, device_);
    const Aside aside(driver_, context_of_stream(driver_, nullptr));
    CUmemPoolProps properties{};
    properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.location.id = device;
    driver_.check(driver_.create_pool(&pool_, &properties), "making a pool of memory");
    cuuint64_t kept = ~cuuint64_t{0};
    driver_.set_pool_attribute(pool_, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &kept);
  }
  CudaHandover(const CudaHandover&) = delete;
  CudaHandover& operator=(const CudaHandover&) = delete;
  // The driver waits until queued work has finished with it.
  ~CudaHandover() override {
    CUcontext current = nullptr;
    driver_.current_context(&current);
    const Aside aside(driver_, current);
    driver_.destroy_pool(pool_);
  }

  [[nodiscard]] std::shared_ptr<void> borrow(std::int64_t bytes, Stream stream) const override {
    CUstream handle = driver_handle(stream);
    const auto context = is_default(handle) ? std::make_shared<OnDevice>(driver_, device_) : nullptr;
    // A capture of this stream still records the allocation, but one of another stream is not spoilt by it.
    CUcontext own = context_of_stream(driver_, handle);
    const Aside allocating(driver_, own);
    CUdeviceptr address = 0;
    driver_.check(driver_.allocate_from_pool(&address, bytes, pool_, handle),
                  "allocating a workspace, which workspace_cap or SHOAL_WORKSPACE_CAP can make smaller");
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own type
    return {reinterpret_cast<void*>(address), [&driver = driver_, handle, context, own](void* data) {
              const Aside freeing(driver, own);
              driver.free_in_order(address_of(data), handle);
            }};
  }

 private:
  const Driver& driver_ = Driver::get();
  CUdevice device_;
  CUmemoryPool pool_ = nullptr;
};

}  // namespace

std::shared_ptr<const Handover> cuda_handover(CUdevice device) {
  struct Alive {
    std::mutex mutex;
    std::map<CUdevice, std::weak_ptr<const Handover>> handovers;
  };
  static Alive& alive = *new Alive;
  const std::scoped_lock lock(alive.mutex);
  std::shared_ptr<const Handover> handover = alive.handovers[device].lock();
  if (!handover) alive.handovers[device] = handover = std::make_shared<CudaHandover>(device);
  return handover;
}

}  // namespace shoal::detail
