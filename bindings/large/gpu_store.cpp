#include "gpu_store.hpp"

#include <map>

#include "agreement.hpp"
#include "refuse.hpp"

namespace shoal::large {

GpuStore::GpuStore(int ordinal) : ordinal_(ordinal) {
  const auto context = enter();
  // cuSOLVERMp refuses the default stream.
  driver_.check(driver_.create_stream(&stream_, CU_STREAM_DEFAULT), "making a stream");
}

GpuStore::~GpuStore() {
  release([this] { driver_.destroy_stream(stream_); });
}

void GpuStore::release(const std::function<void()>& step) const noexcept try {
  const auto context = enter();
  step();
} catch (const Error&) {
  // The driver has taken everything with it.
}

void GpuStore::wait() const { driver_.check(driver_.synchronize(stream_), "working on a large matrix"); }

Memory GpuStore::allocate(Index bytes) const {
  const auto context = enter();
  CUdeviceptr address = 0;
  driver_.check(driver_.allocate(&address, bytes), "allocating memory");
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives an address as a number
  return {reinterpret_cast<void*>(address),
          [this, address](void*) { release([&] { driver_.free(address); }); }};
}

void GpuStore::zero(void* memory, Index bytes) const {
  const auto context = enter();
  driver_.check(driver_.fill_words(detail::address_of(memory), 0, bytes / 4, stream_), "clearing memory");
  wait();
}

void GpuStore::copy(Way way, const Runs& runs) const {
  if (runs.width == 0 || runs.count == 0) return;
  const auto context = enter();
  queue_copy(way, runs);
  wait();
}

void GpuStore::queue_copy(Way way, const Runs& runs) const {
  const CUdeviceptr from = detail::address_of(runs.from);
  const CUdeviceptr to = detail::address_of(runs.to);
  const auto copy_run = [&](Index k, Index bytes) {
    driver_.check(driver_.copy(to + k * runs.to_pitch, from + k * runs.from_pitch, bytes, stream_),
                  "copying a matrix");
  };
  if (runs.from_pitch == runs.width && runs.to_pitch == runs.width)
    return copy_run(0, runs.width * runs.count);
  // The driver takes no longer pitch.
  if (runs.count == 1 || std::max(runs.from_pitch, runs.to_pitch) > INT32_MAX) {
    for (Index k = 0; k < runs.count; ++k) copy_run(k, runs.width);
    return;
  }
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = way == Way::to_device ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.srcHost = runs.from;
  copy.srcDevice = from;
  copy.srcPitch = runs.from_pitch;
  copy.dstMemoryType = way == Way::to_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  copy.dstHost = runs.to;
  copy.dstDevice = to;
  copy.dstPitch = runs.to_pitch;
  copy.WidthInBytes = runs.width;
  copy.Height = runs.count;
  driver_.check(driver_.copy_rows(&copy, stream_), "copying a matrix");
}

int choose_gpu(const Ranks& ranks, std::optional<int> ordinal, int rank_on_machine) {
  CUdevice device = 0;
  Index slot = 0;
  together(ranks, [&] {
    const detail::Driver& driver = detail::Driver::get();
    const int count = Device::cuda_count();
    // Also right where a scheduler shows each rank only its own GPU.
    const int chosen = ordinal.value_or(rank_on_machine % std::max(count, 1));
    if (chosen < 0 || chosen >= count)
      refuse("there is no GPU {}: the driver shows {}, numbered from 0", chosen, count);
    if (ordinal || ranks.size() > 1 || !detail::current_device(driver, device))
      driver.check(driver.device_get(&device, chosen), "opening a GPU");
    // Ordinals cannot be compared, as each rank may be shown other GPUs.
    for (const CUdevice_attribute part : {CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
                                          CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID}) {
      int number = 0;
      driver.check(driver.device_attribute(&number, part, device), "asking where a GPU is");
      slot = slot << 8 | number;
    }
  });

  const std::vector<Index> all = from_all(ranks, {ranks.machine(), slot});
  std::map<std::pair<Index, Index>, int> users;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    const int user = users.try_emplace({all[2 * rank], all[2 * rank + 1]}, rank).first->second;
    if (user == rank) continue;
    refuse(
        "ranks {} and {} are on one GPU, but each needs its own: start no more ranks on a machine than it "
        "has GPUs, and do not give two the same device",
        user, rank);
  }
  return device;
}

}  // namespace shoal::large
