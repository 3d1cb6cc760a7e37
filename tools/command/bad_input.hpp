#pragma once

#include <utility>

#include <fmt/format.h>
#include <shoal/error.hpp>

#include "excerpt.hpp"

namespace shoal::command {

using files::excerpt;

/// A fault of the user's files or options, which ends the command with status 2.
template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::invalid_argument, fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace shoal::command
