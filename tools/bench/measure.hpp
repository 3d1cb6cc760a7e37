#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace shoal::bench {

struct Case {
  generator::Problem problem;
  std::optional<std::int64_t> batch;  // else as many as fit 512 MiB
  std::int64_t parts = 1;             // separate batches, given to one run_all

  friend bool operator==(const Case&, const Case&) = default;
};

inline constexpr std::array peer_keys = {"cublas", "cusolver", "cusparse", "magma", "cusolverdx"};

struct Settings {
  int repeats = 11;
  std::size_t operand_mib = 512;  // of a default batch's largest operand
  std::vector<std::string> peers = {"cublas", "cusolver", "cusparse"};
  std::string magma = "libmagma.so";
  std::string cusolverdx;   // the folder of its kernels
  bool candidates = false;  // every configuration, not only the chosen one
};

struct Result {
  double nanoseconds = 0;  // a system
  double ratio = 0;
  std::int64_t systems = 0;                          // that were timed
  std::string solver;                                // which of a peer's
  std::map<std::string, double> solvers = {};        // the nanoseconds of each of the peer's that is right
  std::map<std::string, double> wrong_solvers = {};  // and of each that is not

  /// By LAPACK's threshold.
  [[nodiscard]] bool right() const { return ratio < 30; }
};

struct PeerName {
  std::string key;
  std::string release;
};

struct Row {
  std::string problem;
  std::string config;
  int registers = 0;
  std::int64_t batch = 0;
  double floor = 0;  // nanoseconds a system
  Result shoal;
  std::vector<std::optional<Result>> peers;  // in the order of Run::peers
  std::int64_t extra_device_bytes = 0;       // the plan's workspace, and what the card lost while it ran
};

struct Run {
  std::string card;
  std::string compiler;
  double copy_bandwidth = 0;    // bytes read and written in a second
  std::vector<PeerName> peers;  // that could be opened
  std::vector<Row> rows;
  std::vector<std::string> failures;  // of cases that have no row; the last may have ended the run
};

/// Calls `progress` after each new row. Only a failure that leaves the GPU unusable ends the run early.
Run measure(const std::vector<Case>& cases, const Settings& settings,
            const std::function<void(const Run&)>& progress);

}  // namespace shoal::bench
