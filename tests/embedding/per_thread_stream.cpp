// What `nvcc --default-stream per-thread` defines.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM

#include <shoal/plan.hpp>

void run_twice_on_stream_zero(const shoal::Plan& plan, const shoal::Arguments& arguments) {
  plan.run(arguments);
  plan.run(arguments, nullptr);
}
