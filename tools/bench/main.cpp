// Times Shoal beside a copy and its peers, on the same data in the same run. docs/performance.md gives the
// method.
#include <algorithm>
#include <iostream>

#include <CLI/CLI.hpp>

#include "forms.hpp"
#include "group.hpp"
#include "large.hpp"
#include "latency.hpp"
#include "measure.hpp"
#include "reference.hpp"
#include "report.hpp"
#include "suites.hpp"

using namespace shoal;

int main(int argc, char** argv) try {
  CLI::App app("Times Shoal beside a device-to-device copy and its peers. Exits 1 if Shoal is wrong.");
  std::vector<std::string> problems;
  std::int64_t batch = 0;
  std::string json;
  bench::Settings settings;
  app.add_option("problems", problems,
                 "Each in quotes, such as 'gesv f32,f64 n=2..8'; by default, the whole suite");
  std::string suite;
  app.add_option("--suite", suite, "Only one part of the suite")
      ->check(CLI::IsMember({"solvers", "family", "spectral", "banded", "blas"}))
      ->excludes("problems");
  std::string family;
  app.add_option("--family", family, "Only the sample problems of one family, such as lu or qr")
      ->excludes("problems", "--suite");
  app.add_option("--batch", batch,
                 "Systems in a batch of the given problems; by default, 512 MiB of matrices")
      ->check(CLI::PositiveNumber);
  app.add_option("--operand-mib", settings.operand_mib,
                 "The MiB of matrices in a default batch, in place of 512")
      ->check(CLI::Range(16, 16384));
  std::int64_t parts = 1;
  app.add_option("--parts", parts, "Separate batches to cut each into, for one run_all")
      ->check(CLI::Range(1, 1000));
  app.add_option("--repeats", settings.repeats, "Timings to take the median of")->check(CLI::Range(1, 1000));
  app.add_flag("--candidates", settings.candidates, "Time every configuration, the chosen one first");
  auto* peers =
      app.add_option("--peers", settings.peers,
                     "Separated by commas; by default, cublas, cusolver, cusparse and those given a path")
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
      ->excludes("problems", "--family");
  bool group = false;
  app.add_flag("--group", group, "Time a group of one GPU instead: on host memory, and on a large product")
      ->excludes("--latency", "problems", "--family");
  bool forms = false;
  app.add_flag("--forms", forms, "Time shifted, assembled and mixed batches instead")
      ->excludes("--latency", "--group", "problems", "--family");
#ifdef SHOAL_HAS_CUSOLVER
  std::int64_t large_order = 0;
  app.add_option("--large", large_order, "Time LU and Cholesky of one matrix of this order instead")
      ->check(CLI::Range(1, 100'000))
      ->excludes("--latency", "--group", "--forms", "problems", "--family");
#endif
  CLI11_PARSE(app, argc, argv);
  const auto finish = [&json](const bench::Figures& figures) {
    if (!json.empty()) bench::write_json(figures, json);
    return figures.right ? 0 : 1;
  };
#ifdef SHOAL_HAS_CUSOLVER
  if (large_order > 0) return finish(bench::report_large(large_order));
#endif
  if (forms) return finish(bench::report_forms(settings.repeats));
  if (group) return finish(bench::report_group());
  if (latency) return finish(bench::report_latency());
  if (!*peers && *magma) settings.peers.emplace_back("magma");
  if (!*peers && *cusolverdx) settings.peers.emplace_back("cusolverdx");
  if (no_peers) settings.peers.clear();
  if (!*cusolverdx && std::ranges::count(settings.peers, "cusolverdx") > 0)
    throw std::invalid_argument("the peer cusolverdx needs --cusolverdx FOLDER");

  std::vector<bench::Case> cases;
  if (app.count("--family") > 0) {
    const reference::Texts samples = reference::reference_of(family).samples().timed;
    if (samples.empty()) throw std::invalid_argument("the family " + family + " names no problems to time");
    problems.assign(samples.begin(), samples.end());
  }
  if (problems.empty()) cases = bench::suite_of(suite);
  for (const std::string& text : problems)
    bench::add_cases(cases, text, batch > 0 ? std::optional(batch) : std::nullopt, parts);
  const bench::Run run = bench::measure(cases, settings, bench::print_last_row);
  if (!json.empty()) bench::write_json(run, json);
  if (!run.failures.empty()) return 2;
  return std::ranges::all_of(run.rows, &bench::Result::right, &bench::Row::shoal) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "shoal_bench: " << error.what() << '\n';
  return 2;
}
