#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <set>

#include <fmt/format.h>
#include <shoal/error.hpp>

#include "cache_folder.hpp"
#include "eviction.hpp"
#include "findings.hpp"
#include "kernels/settings.hpp"

namespace shoal::command {
namespace {

namespace fs = std::filesystem;

std::error_code access_error(const fs::path& path, int mode) {
  if (::faccessat(AT_FDCWD, path.c_str(), mode, AT_EACCESS) == 0) return {};
  return {errno, std::generic_category()};
}

/// Why no file can be made in the folder, once it and any missing parents have been made.
std::error_code store_error(const fs::path& folder) {
  const std::error_code error = access_error(folder / ".", W_OK | X_OK);
  if (error == std::errc::no_such_file_or_directory && folder.has_relative_path())
    return store_error(folder.parent_path());
  std::error_code unknown;
  if (!error && fs::space(folder, unknown).available == 0)
    return std::make_error_code(std::errc::no_space_on_device);
  return error;
}

void list_variables(Report& report) {
  std::set<std::string_view> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) settings.insert(*entry);
  Json& variables = report.json["variables"] = Json::object();
  for (const std::string_view setting : settings) {
    if (!setting.starts_with("SHOAL_") && !setting.starts_with("CUDA_VISIBLE_DEVICES=")) continue;
    const std::size_t equals = setting.find('=');
    variables[std::string(setting.substr(0, equals))] = setting.substr(equals + 1);
    report.row("variable", setting);
  }
}

void examine_folder(Findings& findings, const fs::path& path, bool for_writing) {
  const std::string name = path.string();
  const cache::Survey survey = cache::survey(path);
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  for (const cache::File& file : survey.files) {
    if (!file.temporary) ++entries;
    bytes += file.bytes;
  }
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  std::string state = for_writing ? "writable" : "readable";
  if (!exists(status)) state = "missing";

  const std::error_code unwritable = for_writing ? store_error(path) : std::error_code();
  if (survey.error) {
    state = "unreadable";
    findings.warn(fmt::format("the cache {} cannot be read ({}); mend its permissions or name another folder",
                              name, survey.error.message()));
  } else if (unwritable) {
    state = "unwritable";
    if (!findings.cache_only) {
      findings.warn(fmt::format(
          "the cache {} cannot be written ({}), so every run compiles again; set SHOAL_CACHE_DIR to another",
          name, unwritable.message()));
    }
  } else if (!exists(status) && !for_writing) {
    findings.warn(fmt::format("the cache {} does not exist; correct SHOAL_READ_ONLY_CACHES", name));
  }
  if (is_directory(status) && (status.permissions() & fs::perms::others_write) != fs::perms::none) {
    findings.warn(fmt::format(
        "every user can write to the cache {}, which holds code that you will run; chmod o-w it", name));
  }

  findings.report.json["caches"].push_back(
      {{"dir", name}, {"read_only", !for_writing}, {"state", state}, {"entries", entries}, {"bytes", bytes}});
  findings.report.row(for_writing ? "cache" : "read-only cache",
                      fmt::format("{} ({}; {})", name, state, contents_text(entries, bytes)));
}

void examine_record(Findings& findings, const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  const bool usable = exists(status) ? is_regular_file(status) && !access_error(path, R_OK | W_OK)
                                     : !access_error(path.parent_path() / ".", W_OK | X_OK);
  if (usable) return;
  findings.block(fmt::format(
      "SHOAL_RECORD is {}, which is not a file that can be written; unset or correct it", path.string()));
}

}  // namespace

void examine_settings(Findings& findings) {
  list_variables(findings.report);
  try {
    findings.cache_only = detail::Settings::from({}).cache_only;
  } catch (const Error& error) {
    findings.block(error.what());
  }
  const auto settings = detail::Settings::from({.cache_only = findings.cache_only});
  if (settings.record) examine_record(findings, *settings.record);

  findings.report.json["caches"] = Json::array();
  for (const fs::path& path : settings.read_only_caches) examine_folder(findings, path, false);
  if (settings.cache_dir) {
    examine_folder(findings, *settings.cache_dir, true);
  } else {
    findings.warn("there is no writable cache, so every run compiles again; set SHOAL_CACHE_DIR");
  }
}

}  // namespace shoal::command
