#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shoal::command {

/// The text as a decimal integer, or nothing unless all of it is one from `least` to `most`.
inline std::optional<std::int64_t> parse_decimal(std::string_view text, std::int64_t least,
                                                 std::int64_t most) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const char* const last = text.data() + text.size();
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc() || end != last || value < least || value > most) return std::nullopt;
  return value;
}

}  // namespace shoal::command
