#include <fmt/format.h>
#include <shoal/error.hpp>

#include "findings.hpp"
#include "kernels/tuning_files.hpp"

namespace shoal::command {
namespace {

void examine_file(Findings& findings, const std::filesystem::path& path, bool present) {
  std::string state = present ? "readable" : "missing";
  std::vector<generator::TuningEntry> entries;
  try {
    const generator::Tuning table = detail::read_tuning(path);
    entries = table.entries();
    // One that a later line overrides does no harm, and tuning again would not remove it.
    std::erase_if(entries,
                  [&](const auto& entry) { return table.find(entry.device, entry.problem) != entry; });
  } catch (const Error& error) {
    state = "unusable";
    findings.warn(fmt::format("a tuning file is ignored until it is mended or removed: {}", error.what()));
  }
  std::size_t stale = 0;
  for (const generator::TuningEntry& entry : entries) {
    const std::optional<std::string> fault = generator::fault_of(entry);
    if (!fault || stale++ > 0) continue;
    findings.warn(fmt::format("{} has entries that are ignored, the first for '{}' on {} ({}); tune again",
                              path.string(), entry.problem, entry.device, *fault));
  }
  findings.report.json["tuning"].push_back(
      {{"file", path.string()}, {"state", state}, {"entries", entries.size()}, {"stale", stale}});
  findings.report.row("tuning", fmt::format("{} ({}; {} tuned, {} stale)", path.string(), state,
                                            entries.size() - stale, stale));
}

}  // namespace

void examine_tuning(Findings& findings) {
  const auto settings = detail::Settings::from({.cache_only = findings.cache_only});
  findings.report.json["tuning"] = Json::array();
  for (const std::filesystem::path& path : detail::tuning_paths(settings)) {
    std::error_code ignored;
    const bool present = exists(path, ignored);
    if (present || path == settings.tuning) examine_file(findings, path, present);
  }
}

}  // namespace shoal::command
