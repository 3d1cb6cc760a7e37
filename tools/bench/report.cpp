#include "report.hpp"

#include <cstdio>
#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace shoal::bench {

void print_last_row(const Run& run) {
  if (run.rows.size() == 1) {
    fmt::print("{}, {}. A copy moves {:.0f} GB/s. Times are nanoseconds a system.\n", run.card, run.compiler,
               run.copy_bandwidth * 1e-9);
    fmt::print("{:<52} {:>8} {:>8} {:>8} {:>5} {:>6} {:>8} {:>6} {:>5}  {}\n", "problem", "batch", "floor",
               "shoal", "share", "ratio", "cuBLAS", "gain", "extra", "kernel");
  }
  const Row& row = run.rows.back();
  const std::string peer = row.cublas ? fmt::format("{:>8.4g} {:>5.1f}x", row.cublas->nanoseconds,
                                                    row.cublas->nanoseconds / row.shoal.nanoseconds)
                                      : "";
  fmt::print("{:<52} {:>8} {:>8.4g} {:>8.4g} {:>4.0f}% {:>6.2f} {:>15} {:>5}  {}\n", row.problem, row.batch,
             row.floor, row.shoal.nanoseconds, 100 * row.floor / row.shoal.nanoseconds, row.shoal.ratio, peer,
             row.extra_device_bytes, row.config);
  std::fflush(stdout);
}

void write_json(const Run& run, const std::string& path) {
  using Json = nlohmann::ordered_json;
  const auto result = [](const Result& r) { return Json{{"ns", r.nanoseconds}, {"ratio", r.ratio}}; };
  Json rows = Json::array();
  for (const Row& row : run.rows) {
    rows.push_back({{"problem", row.problem},
                    {"config", row.config},
                    {"registers", row.registers},
                    {"batch", row.batch},
                    {"floor_ns", row.floor},
                    {"shoal", result(row.shoal)},
                    {"cublas", row.cublas ? result(*row.cublas) : Json()},
                    {"extra_device_bytes", row.extra_device_bytes}});
  }
  std::ofstream file(path);
  file << Json{{"version", 1},
               {"card", run.card},
               {"compiler", run.compiler},
               {"copy_bytes_per_second", run.copy_bandwidth},
               {"rows", rows}}
              .dump(1)
       << '\n';
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}

}  // namespace shoal::bench
