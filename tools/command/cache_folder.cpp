#include "cache_folder.hpp"

#include <algorithm>

#include "bad_input.hpp"
#include "decimal.hpp"
#include "disk_cache.hpp"
#include "words.hpp"

namespace shoal::command {
namespace {

constexpr std::string_view prefixes = "KMGT";

}  // namespace

std::filesystem::path cache_folder(const std::optional<std::string>& dir) {
  if (dir && dir->empty()) throw bad_input("--dir is empty; name a folder");
  if (dir) return *dir;
  if (auto path = cache::default_path()) return std::move(*path);
  throw Error(Error::Kind::unavailable,
              "there is no cache folder, as HOME is not set; set SHOAL_CACHE_DIR to one");
}

std::string contents_text(std::uint64_t entries, std::uint64_t bytes) {
  return fmt::format("{} {}, {}", entries, entries == 1 ? "entry" : "entries", size_text(bytes));
}

std::string size_text(std::uint64_t bytes) {
  std::string text = fmt::format("{} B", bytes);
  auto value = static_cast<double>(bytes);
  for (const char prefix : prefixes) {
    value /= 1024;
    if (value >= 1) text = fmt::format("{:.1f} {}iB", value, prefix);
  }
  return text;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string unit = generator::lower_case(text.substr(digits));
  std::size_t shift = 0;
  if (!unit.empty()) {
    const std::size_t prefix = generator::lower_case(prefixes).find(unit.front());
    const std::string rest = unit.substr(1);
    if (prefix == std::string::npos || !(rest.empty() || rest == "b" || rest == "ib")) return std::nullopt;
    shift = 10 * (prefix + 1);
  }
  const std::optional<std::int64_t> count = parse_decimal(text.substr(0, digits), 0, INT64_MAX >> shift);
  if (!count) return std::nullopt;
  return *count << shift;
}

}  // namespace shoal::command
