// A team's solver as a header for the user's own kernels: the templates that a plan would compile, in a
// namespace of their own, and one function that calls them.
#pragma once

#include <optional>
#include <string>

#include "method/config.hpp"
#include "problem/problem.hpp"

namespace shoal::generator {

struct HeaderOptions {
  std::optional<std::string> name = {};  // of its namespace; made from the problem unless given
  std::optional<int> lanes = {};
  bool for_host = false;  // with the host back end's intrinsics, so that tests can run it without a GPU
};

struct DeviceHeader {
  std::string name;
  std::string text;
  TeamConfig config;
};

/// Depends on no architecture.
DeviceHeader emit_header(const Problem& problem, const HeaderOptions& options);

}  // namespace shoal::generator
