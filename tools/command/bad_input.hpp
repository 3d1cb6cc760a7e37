#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>
#include <shoal/error.hpp>

namespace shoal::command {

/// A fault of the user's files or options, which ends the command with status 2.
template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {Error::Kind::invalid_argument, fmt::format(format, std::forward<Args>(args)...)};
}

/// A file's text in quotes, cut short and escaped so that it is safe to show on a terminal.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown;
  for (const char c : text.substr(0, longest)) {
    shown +=
        c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return fmt::format("'{}{}'", shown, text.size() > longest ? "..." : "");
}

}  // namespace shoal::command
