#include "workspace.hpp"

#include <sys/wait.h>

#include <cmath>
#include <cstdlib>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "device.hpp"

namespace shoal::test {

Outcome Workspace::shell(const std::string& line) const {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path out = streams_.path() / "out";
  const std::filesystem::path err = streams_.path() / "err";
  const std::string script =
      fmt::format("exec >'{}' 2>'{}'; cd '{}' || exit; PATH='{}':$PATH; {}; exit", out.string(), err.string(),
                  folder_.path().string(), programs.string(), line);
  const int status = std::system(script.c_str());
  return {
      .status = WIFEXITED(status) ? WEXITSTATUS(status) : -1, .out = read_file(out), .err = read_file(err)};
}

Outcome Workspace::solve(const std::string& arguments, const std::string& before) const {
  return shell(
      fmt::format("{} shoal solve --json --device {} {}", before, on_gpu() ? "cuda" : "host", arguments));
}

std::set<std::string> Workspace::names() const {
  std::set<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
    found.insert(entry.path().filename());
  return found;
}

nlohmann::json expect(int status, const Outcome& outcome) {
  INFO(outcome.err);
  REQUIRE(outcome.status == status);
  return outcome.json();
}

void check_fails(const Outcome& outcome, int status, const std::string& message) {
  CHECK(outcome.status == status);
  CHECK_SAYS(outcome.err, message);
  CHECK_SAYS(outcome.json().at("error").get<std::string>(), message);
}

double distance(const Dense& left, const Dense& right) {
  if (left.shape != right.shape) return HUGE_VAL;
  double largest = 0;
  for (std::size_t i = 0; i < left.values.size(); ++i) {
    const double gap = std::abs(left.values[i] - right.values[i]);
    if (std::isnan(gap) || gap > largest) largest = gap;
  }
  return largest;
}

}  // namespace shoal::test
