#include "support.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace shoal::test {
namespace {

constexpr int patience_seconds = 120;

constexpr std::string_view held_compiler_script = R"script(#!/bin/sh
here=$(dirname "$0")
if [ $# -gt 1 ]; then
  printf x >>"$here/started"
  while [ -e "$here/held" ]; do sleep 0.02; done
  if [ -e "$here/failing" ]; then echo 'told to fail'; exit 1; fi
fi
exec )script" SHOAL_BUILD_CXX " \"$@\"\n";

Engine held_engine(const Scratch& folder) {
  folder.write("started", "");
  folder.write("held", "");
  folder.write("c++", held_compiler_script);
  permissions(folder.path() / "c++", std::filesystem::perms::owner_all);
  const char* before = std::getenv("SHOAL_HOST_CXX");
  const std::string restored = before != nullptr ? before : "";
  setenv("SHOAL_HOST_CXX", (folder.path() / "c++").c_str(), 1);
  Engine engine(isolated(Device::host()));
  setenv("SHOAL_HOST_CXX", restored.c_str(), 1);
  return engine;
}

}  // namespace

Systems::Systems(int n, int seed) : a(batch * n * n), b(batch * n), x(batch * n) {
  for (int k = 0; k < batch; ++k) {
    for (int j = 0; j < n; ++j) {
      x[k * n + j] = seed + k + j + 1;
      for (int i = 0; i < n; ++i) {
        const double entry = i == j ? 3 * n : (seed + k + 2 * i + j) % 3;
        a[(k * n + j) * n + i] = entry;
        b[k * n + i] += entry * x[k * n + j];
      }
    }
  }
}

bool Systems::solved_by(const std::vector<double>& answer) const {
  return std::ranges::equal(answer, x, [](double got, double want) { return std::abs(got - want) < 1e-10; });
}

bool solves(const Engine& engine, const Plan& plan, int n, int seed) {
  const Systems systems(n, seed);
  const Buffer a(engine, systems.a);
  const Buffer b(engine, systems.b);
  Buffer x(engine, std::vector<double>(systems.x.size()));
  plan.run({.batch = Systems::batch, .a = a.data(), .b = b.data(), .x = x.data()});
  return systems.solved_by(x.to_vector());
}

EngineOptions isolated(Device device, const std::filesystem::path& cache) {
  return {.device = device,
          .cache_dir = cache,
          .read_only_caches = std::vector<std::filesystem::path>{},
          .cache_only = false};
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(patience_seconds);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

bool rerun_alone(const std::string& environment) {
  constexpr const char* greeting = "running alone";
  if (const char* device = std::getenv("SHOAL_TEST_ALONE")) {
    setenv("SHOAL_TEST_DEVICE", device, 1);
    alarm(patience_seconds);
    std::puts(greeting);
    std::fflush(stdout);
    return false;
  }
  // Punctuation would mean something to the shell or to doctest's filter.
  std::string name = doctest::getContextOptions()->currentTest->m_name;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '?');
  // The runner's main() opens the device under test, so it is told of the host.
  const std::string command =
      "exec env SHOAL_TEST_ALONE=\"${SHOAL_TEST_DEVICE:-host}\" SHOAL_TEST_DEVICE=host " + environment +
      " '" + std::filesystem::read_symlink("/proc/self/exe").string() + "' --no-skip '--test-case=" + name +
      "' 2>&1";
  std::FILE* child = popen(command.c_str(), "r");
  REQUIRE(child != nullptr);
  std::string output;
  for (int c = 0; (c = std::fgetc(child)) != EOF;) output += static_cast<char>(c);
  const int status = pclose(child);
  INFO(output);
  CHECK(output.find(greeting) != std::string::npos);
  CHECK_MESSAGE(status == 0, std::string(WIFSIGNALED(status) ? "killed by signal " : "exited with "),
                (WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status)));
  return true;
}

std::filesystem::path fake_driver() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "fake-driver" / "libcuda.so.1";
}

std::string with_fake_driver() {
  return "LD_LIBRARY_PATH='" + fake_driver().parent_path().string() + "':\"$LD_LIBRARY_PATH\"";
}

HeldCompiler::HeldCompiler() : engine_(held_engine(folder_)) {}

int HeldCompiler::started() const { return static_cast<int>(file_size(folder_.path() / "started")); }

bool HeldCompiler::reaches(int compiles) const {
  return eventually([&] { return started() >= compiles; });
}

void HeldCompiler::release() const { remove(folder_.path() / "held"); }

void HeldCompiler::set_failing(bool failing) const {
  if (failing) {
    folder_.write("failing", "");
  } else {
    remove(folder_.path() / "failing");
  }
}

}  // namespace shoal::test
