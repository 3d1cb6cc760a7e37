#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

namespace shoal::files {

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

}  // namespace shoal::files
