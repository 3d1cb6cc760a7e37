#include <array>
#include <ctime>

#include "bad_input.hpp"
#include "cache_folder.hpp"
#include "commands.hpp"
#include "decimal.hpp"
#include "upkeep.hpp"

namespace shoal::command {
namespace {

std::string time_text(std::chrono::system_clock::time_point time) {
  const std::time_t seconds = std::chrono::system_clock::to_time_t(time);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%TZ", std::gmtime(&seconds));
  return text.data();
}

std::string_view health_text(cache::Health health) {
  if (health == cache::Health::sound) return "sound";
  return health == cache::Health::damaged ? "damaged" : "later format";
}

Report report_on(const cache::Folder& folder, std::error_code error) {
  Report report;
  report.json["dir"] = folder.path().string();
  report.row("folder", folder.path().string());
  if (error) report.fail(fmt::format("{}: {}", folder.path().string(), error.message()));
  return report;
}

Report report_removal(const cache::Folder& folder, const cache::Removal& removal) {
  Report report = report_on(folder, removal.error);
  report.json.update({{"removed", removal.entries},
                      {"removed_temporaries", removal.temporaries},
                      {"removed_bytes", removal.bytes}});
  report.row("removed", contents_text(removal.entries, removal.bytes));
  report.row("temporaries", fmt::format("{} removed", removal.temporaries));
  return report;
}

cache::Caps parse_caps(const CacheOptions& options) {
  cache::Caps caps;
  if (options.max_bytes) {
    const std::optional<std::uint64_t> bytes = parse_size(*options.max_bytes);
    if (!bytes) {
      throw bad_input("--max-bytes is {}; it must be a whole number, such as 1000000, 500M or 2G",
                      excerpt(*options.max_bytes));
    }
    caps.bytes = *bytes;
  }
  if (options.max_entries) {
    const std::optional<std::int64_t> entries = parse_decimal(*options.max_entries, 0, INT64_MAX);
    if (!entries) {
      throw bad_input("--max-entries is {}; it must be a whole number from 0", excerpt(*options.max_entries));
    }
    caps.entries = *entries;
  }
  return caps;
}

}  // namespace

Report list_cache(const CacheOptions& options) {
  const cache::Folder folder(cache_folder(options.dir));
  const cache::Listing listing = cache::list(folder);
  Report report = report_on(folder, listing.error);
  Json entries = Json::array();
  std::uint64_t bytes = 0;
  for (const cache::Item& item : listing.items) {
    const std::string last_use = time_text(item.last_use);
    entries.push_back({{"path", item.path.string()},
                       {"health", health_text(item.health)},
                       {"label", item.label},
                       {"bytes", item.bytes},
                       {"last_use", last_use}});
    const std::string what = item.health == cache::Health::sound
                                 ? item.label
                                 : fmt::format("{}: {}", health_text(item.health), item.path.string());
    report.text += fmt::format("{}  {:>10}  {}\n", last_use, size_text(item.bytes), what);
    bytes += item.bytes;
  }
  report.json["bytes"] = bytes;
  report.json["entries"] = std::move(entries);
  report.row("total", contents_text(listing.items.size(), bytes));
  return report;
}

Report verify_cache(const CacheOptions& options) {
  const cache::Folder folder(cache_folder(options.dir));
  const cache::Verdict verdict =
      cache::verify(folder, options.remove ? cache::OnDamage::remove : cache::OnDamage::report);
  Report report = report_on(folder, verdict.error);
  report.json.update({{"sound", verdict.sound},
                      {"later_format", verdict.later_format},
                      {"damaged", verdict.damaged.size()},
                      {"damaged_files", Json::array()}});
  report.row("sound", std::to_string(verdict.sound));
  report.row("later format", std::to_string(verdict.later_format));
  report.row("damaged", std::to_string(verdict.damaged.size()));
  for (const std::filesystem::path& path : verdict.damaged) {
    report.json["damaged_files"].push_back(path.string());
    report.row("", path.string());
  }
  if (!verdict.damaged.empty() && !verdict.error) {
    report.status = Status::bad_data;
    report.row("", options.remove ? "These were removed." : "To remove these, add --remove.");
  }
  return report;
}

Report prune_cache(const CacheOptions& options) {
  const cache::Caps caps = parse_caps(options);
  const cache::Folder folder(cache_folder(options.dir));
  return report_removal(folder, cache::prune(folder, caps));
}

Report clear_cache(const CacheOptions& options) {
  const cache::Folder folder(cache_folder(options.dir));
  return report_removal(folder, cache::clear(folder));
}

}  // namespace shoal::command
