// An engine's options, with the environment's values for those that were left out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include <shoal/engine.hpp>

namespace shoal::detail {

struct Settings {
  std::vector<std::filesystem::path> read_only_caches = {};
  std::optional<std::filesystem::path> cache_dir = {};
  bool cache_only = false;
  std::optional<std::filesystem::path> record = {};
  std::optional<std::filesystem::path> tuning = {};
  std::int64_t workspace_cap = std::int64_t{640} << 20;

  /// Paths are made absolute, so that they outlast a change of directory. Refuses a value that it cannot
  /// read.
  static Settings from(const EngineOptions& options);
};

}  // namespace shoal::detail
