#include "latency.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>

#include <fmt/format.h>

#include <shoal/shoal.hpp>

#include "cuda/cuda_driver.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "gpu.hpp"
#include "host/temporary_folder.hpp"
#include "plan/check_arguments.hpp"
#include "plan/engine_state.hpp"
#include "problem/text.hpp"

namespace shoal::bench {
namespace {

using generator::Problem;

// The first also pays for what a process does only once, such as opening NVRTC.
std::vector<Problem> planned_problems() {
  std::vector<Problem> problems;
  for (const char* text :
       {"gesv f64 n=4,1..3,5..32,33,54,64,89,96,125,128", "gesv f64 keep_factors n=1..4,9,16,32,128",
        "getrf f64 n=1..4,9,16,32,128", "getrs f64 n=1..4,9,16,32,128"}) {
    for (const Problem& problem : generator::parse_problems(text)) problems.push_back(problem);
  }
  return problems;
}

template <class Work>
double seconds_of(Work work, int times = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (int time = 0; time < times; ++time) work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / times;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// An engine and one system, so that the driver has started and has a context, as in any application.
struct Application {
  explicit Application(const std::filesystem::path& cache)
      : engine({.cache_dir = cache,
                .read_only_caches = std::vector<std::filesystem::path>{},
                .cache_only = false}) {}

  [[nodiscard]] Arguments arguments(const Problem& problem) {
    const generator::Signature signature = generator::signature_of(problem);
    const auto if_taken = [&](std::string_view name, auto& buffer) {
      return signature.find(name) != nullptr ? buffer.data() : nullptr;
    };
    return {.batch = 1,
            .a = a.data(),
            .pivots = if_taken("pivots", pivots),
            .b = if_taken("b", b),
            .x = if_taken("x", x),
            .info = signature.info ? info.data() : nullptr};
  }

  static constexpr std::size_t n = 128;
  Engine engine;
  Buffer<double> a{engine, std::vector<double>(n* n, 1)};
  Buffer<double> b{engine, std::vector<double>(n, 1)};
  Buffer<double> x{engine, n};
  Buffer<int> pivots{engine, std::vector<int>(n, 1)};
  Buffer<int> info{engine, 1};
  Figures figures{.card = engine.device_name()};
};

void report_cold_plans(Application& application) {
  fmt::print("{}. Cold plans, with an empty cache; the first is also its process's first:\n",
             application.engine.device_name());
  for (const Problem& problem : planned_problems()) {
    const double seconds = seconds_of([&] { detail::EngineAccess::plan(application.engine, problem); });
    fmt::print("  {:<36} {:>6.0f} ms\n", generator::to_text(problem), seconds * 1e3);
    application.figures.values[fmt::format("cold {} ms", generator::to_text(problem))] = seconds * 1e3;
  }
}

void report_disk_hits(Application& application) {
  std::vector<double> times;
  for (const Problem& problem : planned_problems()) {
    const Arguments arguments = application.arguments(problem);
    times.push_back(1e3 * seconds_of([&] {
                      detail::EngineAccess::plan(application.engine, problem).run(arguments);
                      application.engine.synchronize();
                    }));
  }
  fmt::print(
      "A disk hit to the end of its first launch: a process's first {:.2f} ms; of the rest, median {:.2f} "
      "ms, "
      "slowest {:.2f} ms ({} hits, {} compiles)\n",
      times.front(), median({times.begin() + 1, times.end()}),
      *std::max_element(times.begin() + 1, times.end()), application.engine.counters().disk_hits,
      application.engine.counters().compiled);
  application.figures.values["first disk hit ms"] = times.front();
  application.figures.values["later disk hit ms"] = median({times.begin() + 1, times.end()});
}

void report_repeated_plans(const Engine& engine, Figures& figures) {
  constexpr int times = 1'000'000;
  const double from_descriptor =
      1e9 * seconds_of([&] { static_cast<void>(engine.plan(Gesv{.n = 8})); }, times);
  const double from_text = 1e9 * seconds_of([&] { static_cast<void>(engine.plan("gesv f64 n=8")); }, times);
  fmt::print("A repeated plan: {:.0f} ns from a descriptor, {:.0f} ns from text\n", from_descriptor,
             from_text);
  figures.values["plan from a descriptor ns"] = from_descriptor;
  figures.values["plan from text ns"] = from_text;
}

CUfunction load_bare(const generator::Source& source, const generator::Target& target) {
  const detail::Driver& driver = detail::Driver::get();
  const std::string cubin = detail::nvrtc::compile(source, target).bytes;
  CUlibrary library = nullptr;
  CUkernel kernel = nullptr;
  CUfunction function = nullptr;
  driver.check(driver.load_library(&library, cubin.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
               "loading");
  driver.check(driver.library_kernel(&kernel, library, source.name.c_str()), "loading");
  driver.check(driver.kernel_function(&function, kernel), "loading");
  return function;
}

// Beside cuLaunchKernel of the same kernel, in alternating bursts too short to fill the launch queue.
void report_launches(Application& application, CUstream stream, std::string_view stream_name) {
  const Problem problem = generator::parse_problem("gesv f64 n=3");
  const Plan plan = detail::EngineAccess::plan(application.engine, problem);
  const Arguments arguments = application.arguments(problem);
  const generator::Target target = detail::EngineAccess::target(application.engine);
  const generator::Source source =
      generator::emit(problem, detail::EngineAccess::state(application.engine).decide(problem).config);
  CUfunction function = load_bare(source, target);
  device::Arguments launch = detail::kernel_arguments(detail::Contract(problem), arguments);
  void* parameters[] = {&launch};
  const detail::Driver& driver = detail::Driver::get();
  const auto launch_bare = [&] {
    driver.check(driver.launch(function, 1, 1, 1, source.threads, 1, 1, source.shared_bytes, stream,
                               parameters, nullptr),
                 "launching");
  };

  constexpr int burst = 200;
  std::vector<double> bare;
  std::vector<double> ours;
  for (int round = 0; round < 101; ++round) {
    bare.push_back(1e6 * seconds_of(launch_bare, burst));
    application.engine.synchronize(stream);
    ours.push_back(1e6 * seconds_of([&] { plan.run(arguments, stream); }, burst));
    application.engine.synchronize(stream);
  }
  fmt::print("On {}: run {:.2f} us, cuLaunchKernel {:.2f} us\n", stream_name, median(ours), median(bare));
  application.figures.values[fmt::format("run on {} us", stream_name)] = median(ours);
  application.figures.values[fmt::format("bare launch on {} us", stream_name)] = median(bare);
}

// What the card loses to planning alone, and what is left of that while the engine still remembers the plans.
void report_workspaces(Application& application) {
  const Engine& engine = application.engine;
  const std::vector<const char*> problems{"gesv f64 n=200", "gesv f64 n=512", "posv f64 n=512"};
  // Loading a kernel takes memory too.
  for (const char* problem : problems) static_cast<void>(engine.plan(problem));
  const std::int64_t free = free_device_bytes();
  const auto taken = [&] { return static_cast<double>(free - free_device_bytes()) / (1 << 20); };
  std::vector<Plan> plans;
  fmt::print("The pool of workspaces:");
  for (const char* problem : problems) {
    plans.push_back(engine.plan(problem));
    fmt::print(" {:.0f} MiB with {},", taken(), problem);
  }
  plans.clear();
  fmt::print(" and {:.0f} MiB once those plans are gone\n", taken());
  fmt::print("Planning {} with no pool, and freeing it: {:.2f} ms\n", problems.front(),
             1e3 * seconds_of([&] { static_cast<void>(engine.plan(problems.front())); }, 20));
}

void report_warm_costs(Application& application) {
  report_disk_hits(application);
  report_repeated_plans(application.engine, application.figures);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  report_launches(application, stream, "a stream of its own");
  report_launches(application, nullptr, "stream 0");
  report_workspaces(application);
}

Figures in_a_new_process(const std::filesystem::path& cache,
                         const std::function<void(Application&)>& report) {
  const std::string results = cache / "figures.json";
  const pid_t child = fork();
  if (child == 0) {
    int status = 0;
    try {
      Application application(cache);
      report(application);
      write_json(application.figures, results);
    } catch (const std::exception& error) {
      fmt::print(stderr, "shoal_bench: {}\n", error.what());
      status = 2;
    }
    std::fflush(stdout);
    _exit(status);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("the process that takes the times failed");
  return read_figures(results);
}

}  // namespace

Figures report_latency() {
  const detail::TemporaryFolder cache;
  Figures figures = in_a_new_process(cache.path(), report_cold_plans);
  figures.values.merge(in_a_new_process(cache.path(), report_warm_costs).values);
  return figures;
}

}  // namespace shoal::bench
