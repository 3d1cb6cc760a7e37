#include "cuda_workspace.hpp"

#include <atomic>
#include <bit>
#include <memory>
#include <mutex>

#include <fmt/format.h>

namespace shoal::detail {
namespace {

struct Entry {
  unsigned long long context;  // a device reset changes it
  device::Workspace workspace;
  const Entry* next;
};

// Only ever grows, so it can be searched with no lock.
std::atomic<const Entry*> first_entry = nullptr;

const device::Workspace* find(unsigned long long context, const WorkspaceNeed& need) {
  for (const Entry* entry = first_entry; entry != nullptr; entry = entry->next) {
    if (entry->context == context && entry->workspace.slot_bytes >= need.slot_bytes &&
        entry->workspace.slots_per_multiprocessor >= need.slots_per_multiprocessor) {
      return &entry->workspace;
    }
  }
  return nullptr;
}

// In a context, and apart from any capture that is under way.
class Aside {
 public:
  Aside(const Driver& driver, CUcontext context) : driver_(driver) {
    driver.check(driver.current_context(&displaced_), "reading the context");
    driver.check(driver.set_context(context), "entering a context");
    driver.exchange_capture_mode(&mode_);
  }
  Aside(const Aside&) = delete;
  Aside& operator=(const Aside&) = delete;

  ~Aside() {
    driver_.exchange_capture_mode(&mode_);
    driver_.set_context(displaced_);
  }

 private:
  const Driver& driver_;
  CUcontext displaced_ = nullptr;
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

device::Workspace allocate(const Driver& driver, CUcontext context, const WorkspaceNeed& need) {
  const Aside aside(driver, context);
  // Sizes that double keep the sum of a context's workspaces close to the largest.
  const std::size_t slot_bytes = std::bit_ceil(static_cast<std::size_t>(need.slot_bytes));
  const int slots = need.slots_per_multiprocessor * need.multiprocessors;
  CUstream own = nullptr;
  driver.check(driver.create_stream(&own, CU_STREAM_NON_BLOCKING), "making a stream");
  const std::unique_ptr<CUstream_st, decltype(driver.destroy_stream)> owner(own, driver.destroy_stream);
  CUdeviceptr data = 0;
  const std::size_t bytes = slots * (slot_bytes + sizeof(int));
  driver.check(driver.allocate(&data, bytes), fmt::format("allocating a workspace of {} bytes", bytes));
  const CUdeviceptr locks = data + slots * slot_bytes;
  driver.check(driver.fill_words(locks, 0, slots, own), "clearing a workspace");
  driver.check(driver.synchronize(own), "clearing a workspace");
  // NOLINTBEGIN(performance-no-int-to-ptr): the driver's own type
  return {.data = reinterpret_cast<unsigned char*>(data),
          .locks = reinterpret_cast<int*>(locks),
          .slot_bytes = static_cast<device::Index>(slot_bytes),
          .slots = slots,
          .slots_per_multiprocessor = need.slots_per_multiprocessor};
  // NOLINTEND(performance-no-int-to-ptr)
}

}  // namespace

const device::Workspace& workspace_for(const Driver& driver, CUstream stream, const WorkspaceNeed& need) {
  CUcontext context = nullptr;
  driver.check(
      is_default(stream) ? driver.current_context(&context) : driver.stream_context(stream, &context),
      "reading a stream's context");
  unsigned long long id = 0;
  driver.check(driver.context_id(context, &id), "reading a stream's context");
  if (const device::Workspace* found = find(id, need)) return *found;

  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const device::Workspace* found = find(id, need)) return *found;
  first_entry = new Entry{id, allocate(driver, context, need), first_entry};
  return first_entry.load()->workspace;
}

}  // namespace shoal::detail
