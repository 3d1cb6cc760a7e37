// The --dir option, and sizes as people write them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace shoal::command {

/// The named folder, or else the writable cache.
std::filesystem::path cache_folder(const std::optional<std::string>& dir);

/// Such as "12 entries, 1.5 MiB".
std::string contents_text(std::uint64_t entries, std::uint64_t bytes);
std::string size_text(std::uint64_t bytes);

/// From bytes, or a whole number and K, M, G or T, which are powers of 1024. B or iB may follow those.
std::optional<std::uint64_t> parse_size(std::string_view text);

}  // namespace shoal::command
