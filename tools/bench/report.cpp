#include "report.hpp"

#include <cstdio>
#include <fstream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace shoal::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int json_version = 2;

void write(const Json& json, const std::string& path) {
  std::ofstream file(path);
  file << json.dump(1) << '\n';
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}

}  // namespace

void print_last_row(const Run& run) {
  if (run.rows.size() == 1) {
    fmt::print("{}, {}. A copy moves {:.0f} GB/s. Times are nanoseconds a system.\n", run.card, run.compiler,
               run.copy_bandwidth * 1e-9);
    std::string peers;
    for (const PeerName& peer : run.peers)
      peers += fmt::format(" {:>17} {:>6} {:>6}", peer.release, "gain", "ratio");
    fmt::print("{:<52} {:>8} {:>9} {:>9} {:>5} {:>6}{} {:>5}  {}\n", "problem", "batch", "floor", "shoal",
               "share", "ratio", peers, "extra", "kernel");
  }
  const Row& row = run.rows.back();
  std::string peers;
  for (const std::optional<Result>& peer : row.peers) {
    peers += peer ? fmt::format(" {:>17.4g} {:>5.1f}x {:>6.2f}", peer->nanoseconds,
                                peer->nanoseconds / row.shoal.nanoseconds, peer->ratio)
                  : fmt::format(" {0:>17} {0:>6} {0:>6}", "-");
  }
  fmt::print("{:<52} {:>8} {:>9.4g} {:>9.4g} {:>4.0f}% {:>6.2f}{} {:>5}  {}{}\n", row.problem, row.batch,
             row.floor, row.shoal.nanoseconds, 100 * row.floor / row.shoal.nanoseconds, row.shoal.ratio,
             peers, row.extra_device_bytes, row.config, row.shoal.right() ? "" : "  WRONG");
  std::fflush(stdout);
}

void write_json(const Run& run, const std::string& path) {
  const auto result = [](const Result& r) {
    return Json{{"ns", r.nanoseconds}, {"ratio", r.ratio}, {"right", r.right()}};
  };
  Json peers = Json::object();
  for (const PeerName& peer : run.peers) peers[peer.key] = peer.release;
  Json rows = Json::array();
  for (const Row& row : run.rows) {
    rows.push_back({{"problem", row.problem},
                    {"config", row.config},
                    {"registers", row.registers},
                    {"batch", row.batch},
                    {"floor_ns", row.floor},
                    {"shoal", result(row.shoal)},
                    {"extra_device_bytes", row.extra_device_bytes}});
    for (std::size_t i = 0; i < run.peers.size(); ++i) {
      Json& peer = rows.back()[run.peers[i].key];
      if (!row.peers[i]) continue;
      peer = result(*row.peers[i]);
      peer["solver"] = row.peers[i]->solver;
      peer["solvers"] = row.peers[i]->solvers;
      peer["wrong_solvers"] = row.peers[i]->wrong_solvers;
      peer["systems"] = row.peers[i]->systems;
    }
  }
  write({{"version", json_version},
         {"card", run.card},
         {"compiler", run.compiler},
         {"copy_bytes_per_second", run.copy_bandwidth},
         {"peers", peers},
         {"rows", rows},
         {"failures", run.failures}},
        path);
}

void write_json(const Figures& figures, const std::string& path) {
  write({{"version", json_version},
         {"card", figures.card},
         {"figures", figures.values},
         {"right", figures.right}},
        path);
}

Figures read_figures(const std::string& path) {
  const Json json = Json::parse(std::ifstream(path));
  return {.card = json.at("card"), .values = json.at("figures"), .right = json.at("right")};
}

}  // namespace shoal::bench
