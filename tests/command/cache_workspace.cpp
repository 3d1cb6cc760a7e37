#include "cache_workspace.hpp"

#include <doctest/doctest.h>

#include "device.hpp"
#include "plan/engine_access.hpp"

namespace shoal::test {

namespace fs = std::filesystem;

CacheWorkspace::CacheWorkspace() {
  work_.write("a.npy", npy({{3, 1, 1}, {2, -4, 0.5}}));
  fs::create_directory(path("tmp"));
}

Outcome CacheWorkspace::shell(const std::string& line) const {
  // A killed process leaves its temporary folder, which then goes with the workspace.
  return work_.shell("unset SHOAL_READ_ONLY_CACHES SHOAL_CACHE_ONLY SHOAL_RECORD; " +
                     (R"(export SHOAL_CACHE_DIR="$PWD/cache" TMPDIR="$PWD/tmp"; )" + line));
}

std::vector<Outcome> CacheWorkspace::together(const std::vector<std::string>& lines) const {
  const auto stem = [](std::size_t i) { return "tmp/" + std::to_string(i); };
  std::string script;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    script += "{ (" + lines[i] + "); echo $? >" + stem(i) + ".status; }";
    script += " >" + stem(i) + ".out 2>" + stem(i) + ".err & ";
  }
  REQUIRE(shell(script + "wait").status == 0);
  std::vector<Outcome> outcomes;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    outcomes.push_back({.status = std::stoi(read_file(path(stem(i) + ".status"))),
                        .out = read_file(path(stem(i) + ".out")),
                        .err = read_file(path(stem(i) + ".err"))});
  }
  return outcomes;
}

fs::path CacheWorkspace::seed(const std::string& folder) const {
  static const CacheWorkspace source;
  if (!exists(source.path("cache"))) REQUIRE(warmed(source.shell(warm_line())) == std::vector{1, 0, 0});
  fs::copy(source.path("cache"), path(folder), fs::copy_options::recursive);
  return files_in(folder).at(0);
}

std::vector<fs::path> CacheWorkspace::files_in(const std::string& folder) const {
  std::vector<fs::path> files;
  for (const auto& item : fs::recursive_directory_iterator(path(folder))) {
    if (!item.is_directory()) files.push_back(item.path());
  }
  return files;
}

const std::string& arch() {
  static const std::string name = on_gpu() ? detail::EngineAccess::target(Engine()).name() : "host";
  return name;
}

std::string solve_line() {
  return std::string("shoal solve a.npy --json --device ") + (on_gpu() ? "cuda" : "host");
}

std::string warm_line() {
  // solve takes its layouts from the file, which is in C order.
  return "env " + no_gpu +
         "shoal warm gesv f64 n=1 a=row-major b=row-major rcond equilibrate --json --arch " + arch();
}

std::string solved(const Outcome& outcome) {
  const nlohmann::json report = expect(0, outcome);
  CHECK(report.at("systems") == 3);
  CHECK(report.at("worst_error") == 0);
  return report.at("kernel").get<std::string>();
}

std::vector<int> warmed(const Outcome& outcome, int status) {
  const nlohmann::json report = expect(status, outcome);
  return {report.at("compiled").get<int>(), report.at("cached").get<int>(), report.at("failed").get<int>()};
}

}  // namespace shoal::test
