// A handle's options, background planning and buffers.
#include <array>
#include <cstdlib>
#include <vector>

#include "rig.hpp"
#include "scratch.hpp"

namespace shoal::test {
namespace {

using OwnedHandle = std::unique_ptr<shoalHandle, decltype(&shoalDestroy)>;

shoalStatus_t create_with(shoalHandle_t* handle, shoalOptions_t options) {
  options.size = sizeof options;
  return shoalCreateWithOptions(handle, on_gpu() ? SHOAL_DEVICE_CURRENT : SHOAL_DEVICE_HOST, &options);
}

OwnedHandle handle_with(const shoalOptions_t& options) {
  shoalHandle_t handle = nullptr;
  check_success(create_with(&handle, options));
  return {handle, shoalDestroy};
}

shoalCounters_t counters_of(const OwnedHandle& handle) {
  shoalCounters_t counters{};
  check_success(shoalGetCounters(handle.get(), &counters));
  return counters;
}

TEST_CASE("options choose the caches and the log, and a prepared problem is compiled once") {
  const Scratch folder;
  const std::string cache = (folder.path() / "kernels").string();
  const char* const problem = "det f32 n=0";
  std::vector<std::string> lines;
  shoalOptions_t writing{};
  writing.cache_dir = cache.c_str();
  writing.log = [](const char* line, void* all) {
    static_cast<std::vector<std::string>*>(all)->emplace_back(line);
  };
  writing.log_data = &lines;
  writing.cache_only = SHOAL_SWITCH_OFF;
  setenv("SHOAL_CACHE_ONLY", "1", 1);
  const OwnedHandle first = handle_with(writing);
  unsetenv("SHOAL_CACHE_ONLY");
  check_status(shoalPrepare(first.get(), "det f16 n=0"), "unknown type");
  check_success(shoalPrepare(first.get(), problem));
  plan_of(first.get(), problem);
  CHECK(counters_of(first).compiled == 1);
  REQUIRE(lines.size() == 1);
  CHECK(lines[0].find(problem) != std::string::npos);

  shoalOptions_t reading{};
  reading.cache_dir = "";
  reading.cache_only = SHOAL_SWITCH_ON;
  shoalPlan_t plan = nullptr;
  check_status(shoalPlanCreate(handle_with(reading).get(), problem, &plan), problem, SHOAL_STATUS_CACHE_MISS);
  const std::string list = (folder.path() / "none").string() + "::" + cache;
  reading.read_only_caches = list.c_str();
  const OwnedHandle second = handle_with(reading);
  plan_of(second.get(), problem);
  CHECK(counters_of(second).disk_hits == 1);
}

TEST_CASE("bad options are named") {
  shoalHandle_t handle = nullptr;
  shoalOptions_t options{};
  check_status(shoalCreateWithOptions(&handle, SHOAL_DEVICE_HOST, &options), "options.size is 0");
  options.cache_only = 2;
  check_status(create_with(&handle, options), "options.cache_only is 2");
  options.cache_only = SHOAL_SWITCH_DEFAULT;
  options.workspace_cap = -1;
  check_status(create_with(&handle, options), "workspace_cap");
  CHECK(handle == nullptr);
}

TEST_CASE("a buffer outlives its handle, and refuses a copy that does not fit") {
  shoalBuffer_t buffer = nullptr;
  check_success(shoalBufferCreate(Rig().handle, 3, &buffer));
  std::array<char, 4> bytes{1, 2, 3, 4};
  CHECK(shoalBufferData(buffer) != nullptr);
  check_success(shoalBufferUpload(buffer, &bytes[1], 3, nullptr));
  check_success(shoalBufferDownload(buffer, bytes.data(), 2, nullptr));
  CHECK(bytes == std::array<char, 4>{2, 3, 3, 4});
  check_status(shoalBufferDownload(buffer, bytes.data(), 4, nullptr), "shoalBufferDownload");
  check_status(shoalBufferUpload(buffer, nullptr, 1, nullptr), "from is null");
  check_success(shoalBufferUpload(buffer, nullptr, 0, nullptr));
  check_success(shoalBufferDestroy(buffer));
  CHECK(shoalBufferData(nullptr) == nullptr);
}

TEST_CASE_FIXTURE(Rig, "C has the version and the count of GPUs that C++ has") {
  int count = -1;
  check_success(shoalGetDeviceCount(&count));
  CHECK(count == Device::cuda_count());
  CHECK(shoalGetVersionString() == version());
  check_success(shoalSynchronize(handle, nullptr));
}

}  // namespace
}  // namespace shoal::test
