// What `shoal warm` and `shoal tune` are asked for: problems from manifests and from the command line.
//
//   # shoal manifest 1              optional, and only as the first line
//   gesv f32,f64 n=2..8,12          one problem a line, in its text form
//   getrs c128 n=6 op=adjoint       # a comment runs to the end of its line
#pragma once

#include <cstddef>
#include <istream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"

namespace shoal::command {

inline constexpr int manifest_version = 1;
inline constexpr std::size_t max_kernels = 100'000;

/// Problems with their lists and ranges expanded, repeats included.
class ProblemList {
 public:
  /// Each problem counts towards max_kernels once for each architecture.
  explicit ProblemList(std::size_t architectures = 1) : architectures_(architectures) {}

  /// Refuses a bad problem, or one that passes the limit, and then adds nothing.
  void add(std::string_view text);

  [[nodiscard]] const std::vector<generator::Problem>& problems() const { return problems_; }

 private:
  std::size_t architectures_;
  std::vector<generator::Problem> problems_;
};

/// Takes any bytes at all. A refusal is an Error::Kind::invalid_argument that starts with "name:line: ".
void read_manifest(std::istream& stream, std::string_view name, ProblemList& list);

/// The path "-" is standard input.
void read_manifest_file(const std::string& path, ProblemList& list);

/// Problems may be quoted or loose: a new one starts at each operation's name. Each gets the ending.
void read_arguments(std::span<const std::string> arguments, ProblemList& list, std::string_view ending = {});

}  // namespace shoal::command
