#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "problem.hpp"

namespace shoal::bench {

struct Case {
  generator::Problem problem;
  std::optional<std::int64_t> batch;  // else as many as fit 512 MiB
};

struct Settings {
  int repeats = 11;
  bool peers = true;
  bool candidates = false;  // every configuration, not only the chosen one
};

struct Result {
  double nanoseconds = 0;  // a system
  double ratio = 0;
};

struct Row {
  std::string problem;
  std::string config;
  int registers = 0;
  std::int64_t batch = 0;
  double floor = 0;  // nanoseconds a system
  Result shoal;
  std::optional<Result> cublas;
  std::int64_t extra_device_bytes = 0;  // that the card lost while Shoal ran
};

struct Run {
  std::string card;
  std::string compiler;
  double copy_bandwidth = 0;  // bytes read and written in a second
  std::vector<Row> rows;
};

/// Calls `progress` after each new row.
Run measure(const std::vector<Case>& cases, const Settings& settings,
            const std::function<void(const Run&)>& progress);

}  // namespace shoal::bench
