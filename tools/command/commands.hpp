// The commands, each in a file of its name. They throw on failure, and leave the printing to their caller.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report.hpp"

namespace shoal::command {

struct SolveOptions {
  std::string a;
  std::optional<std::string> b;
  std::optional<std::string> x;
  std::optional<std::string> info;
  std::optional<std::string> blocks;
  std::string algorithm = "automatic";
  std::string device = "auto";
  std::optional<std::string> library;
};

struct KernelOptions {
  std::vector<std::string> problem;  // its text form, in one piece or several
  std::optional<std::string> arch;
  std::optional<std::string> assembly;  // a file
  bool header = false;
  std::optional<std::string> name;
  std::optional<std::string> lanes;
};

struct WarmOptions {
  std::vector<std::string> problems;
  std::vector<std::string> manifests;
  std::vector<std::string> architectures;  // each a list with commas
  std::optional<std::string> jobs;
  std::optional<std::string> dir;
  std::optional<std::string> assembly;  // a file, for each of `problems`
  bool candidates = false;
};

struct TuneOptions {
  std::vector<std::string> problems;
  std::vector<std::string> manifests;
  std::string device = "cuda";
  std::optional<std::string> file;
  std::optional<std::string> batch;
};

struct CacheOptions {
  std::optional<std::string> dir;
  bool remove = false;
  std::optional<std::string> max_bytes;
  std::optional<std::string> max_entries;
};

Report solve(const SolveOptions& options);
Report emit(const KernelOptions& options);
Report explain(const KernelOptions& options);
Report warm(const WarmOptions& options);
Report tune(const TuneOptions& options);
Report doctor();

Report list_cache(const CacheOptions& options);
Report verify_cache(const CacheOptions& options);
Report prune_cache(const CacheOptions& options);
Report clear_cache(const CacheOptions& options);

}  // namespace shoal::command
