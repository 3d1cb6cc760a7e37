#include "gpu.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace shoal::bench {
namespace {

class Event {
 public:
  Event() { check(cudaEventCreate(&event_)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  void record() const { check(cudaEventRecord(event_)); }

  [[nodiscard]] double seconds_since(const Event& start) const {
    float milliseconds = 0;
    check(cudaEventSynchronize(event_));
    check(cudaEventElapsedTime(&milliseconds, start.event_, event_));
    return milliseconds * 1e-3;
  }

 private:
  cudaEvent_t event_ = nullptr;
};

}  // namespace

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

void copy_on_device(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice));
}

double median_seconds(int repeats, const std::function<void(int)>& prepare,
                      const std::function<void(int)>& work) {
  const std::vector<Event> starts(repeats + 1);
  const std::vector<Event> stops(repeats + 1);
  for (int repeat = 0; repeat <= repeats; ++repeat) {
    prepare(repeat);
    starts[repeat].record();
    work(repeat);
    stops[repeat].record();
  }
  std::vector<double> seconds;
  for (int repeat = 1; repeat <= repeats; ++repeat)
    seconds.push_back(stops[repeat].seconds_since(starts[repeat]));
  std::ranges::sort(seconds);
  return seconds[seconds.size() / 2];
}

}  // namespace shoal::bench
