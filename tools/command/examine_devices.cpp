#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <stdexcept>

#include <fmt/ranges.h>
#include <shoal/shoal.hpp>

#include "all.hpp"
#include "backend.hpp"
#include "cuda/cuda_driver.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "devices.hpp"
#include "findings.hpp"
#include "report.hpp"

namespace shoal::command {
namespace {

const Gesv trial_problem{.type = Type::f64, .n = 2};

struct Installation {
  int driver_major = 0;  // of CUDA; 0 without a driver
  int gpus = 0;
  int nvrtc_major = 0;  // 0 without a working NVRTC
};

/// The message of whatever the step throws.
template <class Step>
std::optional<std::string> fault_of(const Step& step) {
  try {
    step();
    return std::nullopt;
  } catch (const std::exception& error) {
    return message_of(error);
  }
}

// In cache-only mode NVRTC is never called, so nothing that is wrong with it blocks.
void nvrtc_fault(Findings& findings, std::string message) {
  findings.faults.push_back({std::move(message), !findings.cache_only});
}

void trial_solve(Device device) {
  const Engine engine({.device = device,
                       .cache_dir = std::filesystem::path(),
                       .read_only_caches = std::vector<std::filesystem::path>(),
                       .cache_only = false});
  const Buffer a(engine, std::vector<double>{1, 4, 2, 1});
  const Buffer b(engine, std::vector<double>{13, 17});
  Buffer<double> x(engine, 2);
  Buffer<int> info(engine, 1);
  engine.plan(trial_problem)
      .run({.batch = 1, .a = a.data(), .b = b.data(), .x = x.data(), .info = info.data()});
  const std::vector<double> found = x.to_vector();
  if (std::hypot(found[0] - 3, found[1] - 5) < 1e-12) return;
  throw std::runtime_error(
      fmt::format("it gave ({}), not (3, 5); report this with all of this output", fmt::join(found, ", ")));
}

void examine_driver(Findings& findings, Installation& installed) {
  Report& report = findings.report;
  report.json["driver"] = nullptr;
  const auto fault = fault_of([&] {
    const detail::Driver& driver = detail::Driver::get();
    int version = 0;
    driver.check(driver.driver_version(&version), "reading its version");
    driver.check(driver.device_count(&installed.gpus), "counting the GPUs");
    installed.driver_major = version / 1000;
    const std::string text = fmt::format("{}.{}", installed.driver_major, version % 1000 / 10);
    report.json["driver"] = text;
    report.row("driver", "for CUDA " + text);
  });
  if (!fault) return;
  report.row("driver", "none that shows a GPU");
  findings.block(*fault);
}

void examine_nvrtc(Findings& findings, Installation& installed) {
  Report& report = findings.report;
  report.json["nvrtc"] = nullptr;
  const auto fault = fault_of([&] {
    detail::nvrtc::Need need{.driver_major = installed.driver_major};
    if (fault_of([&] { detail::nvrtc::version(need); })) need = {};
    const std::string version = detail::nvrtc::version(need);
    const std::string path = detail::nvrtc::path(need);
    const std::vector<generator::Target> targets = detail::nvrtc::targets(need);
    std::vector<std::string> names(targets.size());
    std::ranges::transform(targets, names.begin(), &generator::Target::name);
    report.json["nvrtc"] = {{"version", version}, {"path", path}, {"arch", names}, {"trial", "failed"}};
    report.row("NVRTC", fmt::format("{} ({})", version, path));
    report.row("", fmt::format("for {}", fmt::join(names, " ")));

    const generator::Problem problem = generator::make_problem(trial_problem);
    const generator::Target target = targets.at(targets.size() / 2);
    detail::nvrtc::compile(generator::emit(problem, generator::choose(problem, target).config), target,
                           need.driver_major);
    report.json["nvrtc"]["trial"] = "passed";
    report.row("", "trial compile passed");
    installed.nvrtc_major = std::stoi(version);
  });
  if (fault) {
    report.row("NVRTC", "not usable");
    nvrtc_fault(findings, *fault);
  } else if (installed.driver_major != 0 && installed.nvrtc_major > installed.driver_major) {
    nvrtc_fault(findings,
                fmt::format("the driver is for CUDA {0} and cannot load what NVRTC {1} makes; update "
                            "the driver, or set SHOAL_NVRTC to an NVRTC {0}",
                            installed.driver_major, installed.nvrtc_major));
  }
}

void examine_gpu(Findings& findings, const Installation& installed, int ordinal) {
  const std::string device = device_text(Device::cuda(ordinal));
  std::string name = "unknown";
  std::string arch = "unknown";
  std::string trial = "not run";
  const auto fault = fault_of([&] {
    const auto backend = detail::make_cuda_backend(ordinal);
    name = backend->name();
    arch = backend->target().name();
    if (installed.nvrtc_major == 0 || installed.nvrtc_major > installed.driver_major) return;
    if (const auto refusal = fault_of([&] {
          detail::nvrtc::version({backend->target().sm, installed.driver_major});
        }))
      return nvrtc_fault(findings, fmt::format("{}: {}", device, *refusal));
    trial = "failed";
    trial_solve(Device::cuda(ordinal));
    trial = "passed";
  });
  findings.report.json["gpus"].push_back(
      {{"device", device}, {"name", name}, {"arch", arch}, {"trial", trial}});
  findings.report.row(device, fmt::format("{} ({}); trial solve {}", name, arch, trial));
  if (fault)
    findings.block(fmt::format("{} cannot solve: {}. CUDA_VISIBLE_DEVICES can leave it out", device, *fault));
}

void examine_peers(Findings& findings) {
  constexpr const char* names[] = {"same", "peer", "host"};
  Report& report = findings.report;
  const Group group({.engine = {.cache_dir = std::filesystem::path(), .cache_only = false}});
  std::vector<std::string> devices;
  for (const Device& device : group.devices()) devices.push_back(device_text(device));
  const auto print_row = [&](std::string_view label, const std::vector<std::string>& cells) {
    const std::string line = fmt::format("{:<8}", fmt::join(cells, ""));
    report.row(label, line.substr(0, line.find_last_not_of(' ') + 1));
  };
  print_row("routes", devices);
  int slow = 0;
  for (std::size_t from = 0; from < devices.size(); ++from) {
    std::vector<std::string> routes;
    for (std::size_t to = 0; to < devices.size(); ++to) {
      routes.emplace_back(names[static_cast<int>(group.route(from, to))]);
      if (group.route(from, to) == Route::host) ++slow;
    }
    report.json["routes"].push_back(routes);
    print_row("  from " + devices[from], routes);
  }
  if (slow == 0) return;
  findings.warn(
      fmt::format("{} of the {} routes between GPUs go through host memory, for want of peer access; a group "
                  "whose operands are on GPUs is faster without them",
                  slow, devices.size() * (devices.size() - 1)));
}

void examine_host(Findings& findings) {
  Json compiler;
  const auto fault = fault_of([&] {
    compiler = detail::make_host_compiler()->version();
    trial_solve(Device::host());
  });
  const std::string trial = fault ? "failed" : "passed";
  findings.report.json["host"] = {{"compiler", compiler}, {"trial", trial}};
  findings.report.row(
      "host compiler",
      compiler.is_null() ? "none" : fmt::format("{}; trial solve {}", compiler.get<std::string>(), trial));
  if (fault) findings.warn("the host back end cannot solve, which GPUs do not need: " + *fault);
}

}  // namespace

void examine_devices(Findings& findings) {
  // The trials are not the application's problems.
  ::unsetenv("SHOAL_RECORD");
  Installation installed;
  examine_driver(findings, installed);
  examine_nvrtc(findings, installed);
  findings.report.json["gpus"] = Json::array();
  for (int ordinal = 0; ordinal < installed.gpus; ++ordinal) examine_gpu(findings, installed, ordinal);
  findings.report.json["routes"] = Json::array();
  if (installed.gpus > 0) {
    if (const auto fault = fault_of([&] { examine_peers(findings); }))
      findings.warn("the GPUs cannot form one group: " + *fault);
  }
  examine_host(findings);
}

}  // namespace shoal::command
