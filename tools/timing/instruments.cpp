#include "instruments.hpp"

#include <chrono>
#include <cstring>

#include "cuda/on_device.hpp"

namespace shoal::bench {
namespace {

using detail::address_of;
using detail::Driver;

detail::OnDevice enter(const detail::Backend& backend) {
  return {Driver::get(), backend.device().ordinal().value()};
}

class Event {
 public:
  Event() { driver_.check(driver_.create_event(&event_, CU_EVENT_DEFAULT), "making an event"); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { driver_.destroy_event(event_); }

  void record() const { driver_.check(driver_.record_event(event_, nullptr), "recording an event"); }

  [[nodiscard]] double seconds_since(const Event& start) const {
    float milliseconds = 0;
    driver_.check(driver_.elapsed_time(&milliseconds, start.event_, event_), "reading its clock");
    return milliseconds * 1e-3;
  }

 private:
  const Driver& driver_ = Driver::get();
  CUevent event_ = nullptr;
};

}  // namespace

void Instruments::copy(void* to, const void* from, std::size_t bytes) const {
  if (backend_.device().is_host()) {
    std::memcpy(to, from, bytes);
    return;
  }
  const detail::OnDevice context = enter(backend_);
  const Driver& driver = Driver::get();
  driver.check(driver.copy_on_device(address_of(to), address_of(from), bytes, nullptr), "copying on the GPU");
}

void Instruments::gather(void* to, const void* from, std::size_t bytes, std::size_t pitch,
                         std::size_t count) const {
  if (backend_.device().is_host()) {
    for (std::size_t i = 0; i < count; ++i)
      std::memcpy(static_cast<char*>(to) + i * bytes, static_cast<const char*>(from) + i * pitch, bytes);
    return;
  }
  const detail::OnDevice context = enter(backend_);
  CUDA_MEMCPY2D rows{};
  rows.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  rows.srcDevice = address_of(from);
  rows.srcPitch = pitch;
  rows.dstMemoryType = CU_MEMORYTYPE_HOST;
  rows.dstHost = to;
  rows.dstPitch = rows.WidthInBytes = bytes;
  rows.Height = count;
  const Driver& driver = Driver::get();
  driver.check(driver.copy_rows(&rows, nullptr), "copying from the GPU");
  backend_.synchronize({});
}

std::vector<double> Instruments::time(int runs, const std::function<void(int)>& prepare,
                                      const std::function<void(int)>& work) const {
  std::vector<double> seconds(runs);
  if (backend_.device().is_host()) {
    for (int run = 0; run < runs; ++run) {
      prepare(run);
      const auto start = std::chrono::steady_clock::now();
      work(run);
      seconds[run] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    return seconds;
  }
  // Everything is queued before anything is awaited, so that the GPU does not wait for the host.
  const detail::OnDevice context = enter(backend_);
  const std::vector<Event> starts(runs);
  const std::vector<Event> stops(runs);
  for (int run = 0; run < runs; ++run) {
    prepare(run);
    starts[run].record();
    work(run);
    stops[run].record();
  }
  backend_.synchronize({});
  for (int run = 0; run < runs; ++run) seconds[run] = stops[run].seconds_since(starts[run]);
  return seconds;
}

}  // namespace shoal::bench
