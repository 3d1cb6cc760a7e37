// Runs the real `shoal` executable in a folder of its own.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include <nlohmann/json.hpp>

#include "files.hpp"
#include "scratch.hpp"

namespace shoal::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const { return nlohmann::json::parse(out); }
};

class Workspace {
 public:
  /// A line for the shell, in which `shoal` is the executable under test.
  [[nodiscard]] Outcome shell(const std::string& line) const;
  /// `shoal solve --json` on the back end under test, after any `before` such as "NAME=value".
  [[nodiscard]] Outcome solve(const std::string& arguments, const std::string& before = "") const;

  void write(const std::string& name, const std::string& bytes) const { write_file(path(name), bytes); }
  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_.path() / name; }
  [[nodiscard]] std::set<std::string> names() const;

 private:
  Scratch folder_;
  Scratch streams_;
};

/// Before a command, hides every GPU from it.
inline const std::string no_gpu = "CUDA_VISIBLE_DEVICES= ";

/// The report of a run that must end with `status`.
nlohmann::json expect(int status, const Outcome& outcome);

/// The message must be both on standard error and in the report.
void check_fails(const Outcome& outcome, int status, const std::string& message);

/// A matrix that needs pivoting and is not symmetric, and a system of it that is exact in every type.
inline const Values matrix_t{0, 2, 1, 1, 1, 0, 4, 0, 2};
inline const Values b_of_t{7, 3, 10};
inline const Values x_of_t{1, 2, 3};

/// The largest distance between elements: infinite if the shapes differ, NaN if an element is.
double distance(const Dense& left, const Dense& right);

}  // namespace shoal::test
