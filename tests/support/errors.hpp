#pragma once

#include <functional>
#include <string>
#include <vector>

#include <shoal/error.hpp>

namespace shoal::test {

/// Checks that the action throws an error of the kind, whose message holds each of the parts.
void check_error(Error::Kind kind, const std::vector<std::string>& parts,
                 const std::function<void()>& action);

inline void check_refused(const std::vector<std::string>& parts, const std::function<void()>& action) {
  check_error(Error::Kind::invalid_argument, parts, action);
}

}  // namespace shoal::test
