#include <doctest/doctest.h>

#include "cache_workspace.hpp"
#include "device.hpp"
#include "support.hpp"

namespace shoal::test {
namespace {

using nlohmann::json;

std::string messages(const json& report, bool blocking) {
  std::string all;
  for (const json& problem : report.at("problems")) {
    if (problem.at("blocking") == blocking) all += problem.at("message").get<std::string>() + '\n';
  }
  return all;
}

TEST_CASE("doctor: it tries what is installed, and changes no file") {
  const CacheWorkspace work;
  const std::filesystem::path entry = work.seed("shipped");
  const json report = expect(
      on_gpu() ? 0 : 3, work.shell((on_gpu() ? "" : no_gpu) +
                                   "SHOAL_READ_ONLY_CACHES=shipped SHOAL_RECORD=used shoal doctor --json"));
  CHECK(report.at("version") == version());
  CHECK(report.at("variables").at("SHOAL_RECORD") == "used");
  CHECK(report.at("nvrtc").at("trial") == "passed");
  CHECK(std::filesystem::exists(report.at("nvrtc").at("path").get<std::string>()));
  CHECK(report.at("host").at("trial") == "passed");
  CHECK(std::filesystem::exists(report.at("large").at("lapack").at("path").get<std::string>()));
  CHECK(report.at("caches").at(0).at("bytes") == file_size(entry));
  CHECK(report.at("caches").at(1).at("state") == "missing");
  CHECK(report.at("problems").size() == (on_gpu() ? 0 : 1));
  if (on_gpu()) {
    CHECK(report.at("gpus").at(0).at("arch") == arch());
    CHECK(report.at("gpus").at(0).at("trial") == "passed");
    CHECK(report.at("routes").at(0).at(0) == "same");
  }
  CHECK(!exists(work.path("cache")));
  CHECK(!exists(work.path("used")));
}

TEST_CASE("doctor: with nothing installed and every variable wrong, it names each fault") {
  const CacheWorkspace work;
  const std::string line =
      no_gpu +
      "SHOAL_NVRTC=nothing.so SHOAL_HOST_CXX=nothing SHOAL_CACHE_ONLY=maybe SHOAL_CUSOLVER=nothing.so "
      "SHOAL_RECORD=no/used SHOAL_READ_ONLY_CACHES=gone SHOAL_CACHE_DIR=a.npy/cache shoal doctor";
  const json report = expect(3, work.shell(line + " --json"));
  for (const char* part : {"driver", "SHOAL_NVRTC", "SHOAL_CACHE_ONLY", "SHOAL_RECORD"})
    CHECK_SAYS(messages(report, true), part);
  for (const char* part : {"SHOAL_HOST_CXX", "gone does not exist", "a.npy/cache"})
    CHECK_SAYS(messages(report, false), part);
  CHECK_SAYS(report.at("large").at("cusolver").at("error").get<std::string>(), "nvidia-cusolver");
  CHECK_SAYS(work.shell(line).out, messages(report, true).substr(0, 20));
}

TEST_CASE("doctor: it prints each pair's route, and warns of those through the host" *
          doctest::skip(on_gpu())) {
  const CacheWorkspace work;
  const std::string line =
      with_fake_driver() +
      " FAKE_CUDA_PEERS=nyn,ann,nyn SHOAL_HOST_CXX=nothing SHOAL_NVRTC=nothing.so shoal doctor";
  const json report = work.shell(line + " --json").json();
  CHECK(report.at("routes") ==
        json::parse(R"([["same", "peer", "host"], ["peer", "same", "host"], ["host", "peer", "same"]])"));
  CHECK_SAYS(messages(report, false), "3 of the 6 routes");
  CHECK_SAYS(work.shell(line).out, "  from cuda:2   host    peer    same\n");
}

TEST_CASE("doctor: cache-only mode needs no NVRTC") {
  const CacheWorkspace work;
  const json report = expect(
      on_gpu() ? 0 : 3, work.shell((on_gpu() ? "" : no_gpu) + "SHOAL_CACHE_ONLY=1 SHOAL_NVRTC=nothing.so "
                                                              "SHOAL_HOST_CXX=nothing shoal doctor --json"));
  CHECK_SAYS(messages(report, false), "SHOAL_NVRTC");
}

}  // namespace
}  // namespace shoal::test
