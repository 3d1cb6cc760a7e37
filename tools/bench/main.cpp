// Times Shoal beside a copy and its peers, on the same data in the same run. docs/performance.md gives the
// method.
#include <algorithm>
#include <iostream>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "group.hpp"
#include "latency.hpp"
#include "measure.hpp"
#include "report.hpp"
#include "text.hpp"

namespace {

using namespace shoal;

void add(std::vector<bench::Case>& cases, std::string_view problems, std::optional<std::int64_t> batch = {},
         std::int64_t parts = 1) {
  for (const generator::Problem& problem : generator::parse_problems(problems))
    cases.push_back({problem, batch, parts});
}

void add_solvers(std::vector<bench::Case>& cases) {
  add(cases, "gesv f32,f64,c64,c128 keep_factors=false,true n=1..32");
  add(cases, "getrf f32,f64,c64,c128 n=1..32");
  add(cases, "getrs f32,f64,c64,c128 op=none,transpose n=1..32");
  add(cases, "getrs c64,c128 op=adjoint n=1..32");
  add(cases, "gesv f64 a=pointers b=pointers keep_factors n=1..32");
  for (const std::string_view layout : {"row-major", "interleaved"}) {
    add(cases, fmt::format("gesv f32,f64 n=3,8,16 a={0} b={0}", layout));
    add(cases, fmt::format("getrf f32,f64 n=3,8,16 a={}", layout));
    add(cases, fmt::format("getrs f32,f64 n=3,8,16 a={0} b={0}", layout));
  }
  add(cases, "gesv f32,f64,c64,c128 n=1..3 algorithm=cramer,unrolled");
  add(cases, "gesv f64 n=3", 80'000);
  add(cases, "gesv c128 n=6", 500'000);
  add(cases, "gesv f64 n=33..128,160,192,256,384,512");
  add(cases, "gesv f32,c64,c128 n=33..64,96,128");
  add(cases, "getrf f64 n=33..128");
  add(cases, "getrs f64 n=33..128");
  add(cases, "gesv f64 a=pointers b=pointers keep_factors n=54,64,96,128");
  for (const int n : {4, 8, 16, 22, 32, 54, 64, 128}) {
    add(cases, fmt::format("gesv f64 n={0} nrhs={0}", n));
    add(cases, fmt::format("getrs f64 n={0} nrhs={0}", n));
    add(cases, fmt::format("gesv f64 n={} a=shared", n));
  }
  add(cases, "gesv f64 n=4,16,54", 256);
}

void add_blas(std::vector<bench::Case>& cases) {
  add(cases, "gemv f32 n=128 a=shared", 144'000, 9);
  add(cases, "gemv f32,f64 n=2..128,256,512");
  add(cases, "gemv f32,f64 n=3,8,16,33,64,128,512 op=transpose");
  add(cases, "gemv f32,f64 n=3,8,16,32,64,128,256,512 a=shared");
  add(cases, "gemm f32,f64 n=2..32,48,64,128,256,512");
  add(cases, "gemv c64,c128 n=3,8,16,33,64,128");
  add(cases, "gemm c64,c128 n=3,8,16,32,64,128");
  add(cases, "trsm f64 n=2..64,96,128,512");
  add(cases, "trsm f64 n=3,8,16,32,64 triangle=upper op=none,transpose");
  for (const int n : {8, 32, 128}) add(cases, fmt::format("trsm f64 n={0} nrhs={0} side=left,right", n));
  for (const std::string_view layout : {"row-major", "interleaved", "pointers"}) {
    add(cases, fmt::format("gemv f64 n=3,8,16 a={0} x={0} y={0}", layout));
    add(cases, fmt::format("gemm f64 n=3,8,16 a={0} b={0} c={0}", layout));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Times Shoal beside a device-to-device copy and its peers. Exits 1 if a result is wrong.");
  std::vector<std::string> problems;
  std::int64_t batch = 0;
  std::string json;
  bench::Settings settings;
  app.add_option("problems", problems,
                 "Each in quotes, such as 'gesv f32,f64 n=2..8'; by default, the whole suite");
  std::string suite;
  app.add_option("--suite", suite, "Only one half of the suite")
      ->check(CLI::IsMember({"solvers", "blas"}))
      ->excludes("problems");
  app.add_option("--batch", batch,
                 "Systems in a batch of the given problems; by default, 512 MiB of matrices")
      ->check(CLI::PositiveNumber);
  std::int64_t parts = 1;
  app.add_option("--parts", parts, "Separate batches to cut each into, for one run_all")
      ->check(CLI::Range(1, 1000));
  app.add_option("--repeats", settings.repeats, "Timings to take the median of")->check(CLI::Range(1, 1000));
  app.add_flag("--candidates", settings.candidates, "Time every configuration, the chosen one first");
  auto* peers = app.add_option("--peers", settings.peers,
                               "Separated by commas; by default, cublas and those given a path")
                    ->delimiter(',')
                    ->allow_extra_args(false)
                    ->check(CLI::IsMember(bench::peer_keys));
  bool no_peers = false;
  app.add_flag("--no-peers", no_peers, "Time Shoal alone")->excludes(peers);
  const auto* magma =
      app.add_option("--magma", settings.magma,
                     "A library that holds MAGMA: libmagma.so, or PyTorch's libtorch_cuda_linalg.so");
  const auto* cusolverdx =
      app.add_option("--cusolverdx", settings.cusolverdx, "A folder of kernels from shoal_cusolverdx");
  app.add_option("--json", json, "Also write the results to this file");
  bool latency = false;
  app.add_flag("--latency", latency, "Time plan and run on the host's clock instead")
      ->excludes("--json", "problems");
  bool group = false;
  app.add_flag("--group", group, "Time a group of one GPU instead: on host memory, and on a large product")
      ->excludes("--json", "--latency", "problems");
  CLI11_PARSE(app, argc, argv);
  if (group) return bench::report_group() ? 0 : 1;
  if (latency) return bench::report_latency() ? 0 : 2;
  if (!*peers && *magma) settings.peers.emplace_back("magma");
  if (!*peers && *cusolverdx) settings.peers.emplace_back("cusolverdx");
  if (no_peers) settings.peers.clear();
  if (!*cusolverdx && std::ranges::count(settings.peers, "cusolverdx") > 0)
    throw std::invalid_argument("the peer cusolverdx needs --cusolverdx FOLDER");

  std::vector<bench::Case> cases;
  if (problems.empty() && suite != "blas") add_solvers(cases);
  if (problems.empty() && suite != "solvers") add_blas(cases);
  for (const std::string& text : problems)
    add(cases, text, batch > 0 ? std::optional(batch) : std::nullopt, parts);
  const bench::Run run = bench::measure(cases, settings, bench::print_last_row);
  if (!json.empty()) bench::write_json(run, json);
  if (run.failure) throw std::runtime_error(*run.failure);
  const auto right = [](const bench::Row& row) {
    return row.shoal.right() &&
           std::ranges::all_of(row.peers, [](const auto& peer) { return !peer || peer->right(); });
  };
  return std::ranges::all_of(run.rows, right) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "shoal_bench: " << error.what() << '\n';
  return 2;
}
