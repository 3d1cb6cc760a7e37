#include "kernels/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "disk_cache.hpp"
#include "refuse.hpp"
#include "words.hpp"

namespace shoal::detail {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool switched_on(const char* name) {
  const std::string value = generator::lower_case(variable(name));
  if (value == "1" || value == "true" || value == "on" || value == "yes") return true;
  if (value.empty() || value == "0" || value == "false" || value == "off" || value == "no") return false;
  refuse("{} is '{}', but must be 1 or 0", name, variable(name));
}

std::optional<std::int64_t> bytes_in(const char* name) {
  const std::string value = generator::lower_case(variable(name));
  if (value.empty()) return {};
  const std::size_t digits = std::min(value.find_first_not_of("0123456789"), value.size());
  const std::string unit = value.substr(std::min(value.find_first_not_of(' ', digits), value.size()));
  const auto count = generator::to_integer(value.substr(0, digits));
  for (const auto& [spelling, shift] : {std::pair{"", 0}, {"kib", 10}, {"mib", 20}, {"gib", 30}}) {
    if (unit == spelling && count > 0 && *count <= INT64_MAX >> shift) return *count << shift;
  }
  refuse("{} is '{}', but must be a positive whole number of bytes, KiB, MiB or GiB, such as 256MiB", name,
         variable(name));
}

std::filesystem::path anchored(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute;
}

// Not in the cache, which people and systems delete freely: tuning takes a GPU's time to make again.
std::filesystem::path default_tuning() {
  if (const std::string_view own = variable("SHOAL_TUNING"); !own.empty()) return own;
  if (const std::filesystem::path xdg = variable("XDG_DATA_HOME"); xdg.is_absolute())
    return xdg / "shoal/tuning.txt";
  const std::filesystem::path home = variable("HOME");
  return home.empty() ? home : home / ".local/share/shoal/tuning.txt";
}

}  // namespace

Settings Settings::from(const EngineOptions& options) {
  Settings settings;
  const auto listed = generator::split(variable("SHOAL_READ_ONLY_CACHES"), ":");
  for (const std::filesystem::path& path :
       options.read_only_caches.value_or(std::vector<std::filesystem::path>(listed.begin(), listed.end()))) {
    if (!path.empty()) settings.read_only_caches.push_back(anchored(path));
  }
  if (const auto path = options.cache_dir ? options.cache_dir : cache::default_path();
      path && !path->empty()) {
    settings.cache_dir = anchored(*path);
  }
  settings.cache_only = options.cache_only ? *options.cache_only : switched_on("SHOAL_CACHE_ONLY");
  if (const std::string_view record = variable("SHOAL_RECORD"); !record.empty())
    settings.record = anchored(record);
  if (const std::filesystem::path path = options.tuning.value_or(default_tuning()); !path.empty())
    settings.tuning = anchored(path);
  settings.workspace_cap = options.workspace_cap
                               ? *options.workspace_cap
                               : bytes_in("SHOAL_WORKSPACE_CAP").value_or(settings.workspace_cap);
  if (settings.workspace_cap <= 0)
    refuse("workspace_cap is {}, but must be a positive number of bytes", settings.workspace_cap);
  return settings;
}

}  // namespace shoal::detail
