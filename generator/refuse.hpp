#pragma once

#include <utility>

#include <fmt/format.h>

#include <shoal/error.hpp>

namespace shoal {

/// Throws Error::Kind::invalid_argument.
template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
  throw Error(Error::Kind::invalid_argument, fmt::format(message, std::forward<Values>(values)...));
}

}  // namespace shoal
