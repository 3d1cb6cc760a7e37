// Tuning tables on disk. A missing file is an empty table.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/settings.hpp"
#include "tuning/decide.hpp"

namespace shoal::detail {

/// Where `shoal warm` copies the entries that chose a folder's kernels, so that they travel together.
std::filesystem::path tuning_in(const std::filesystem::path& cache_folder);

/// In the order of the search: the user's file, then each cache folder's.
std::vector<std::filesystem::path> tuning_paths(const Settings& settings);

/// Throws if the file cannot be read or parsed.
generator::Tuning read_tuning(const std::filesystem::path& path);

/// Tuning is never worth failing a job for: a file that cannot be used is left out, with a line to
/// `complain`.
generator::Tunings read_tunings(const Settings& settings,
                                const std::function<void(std::string_view)>& complain);

/// Merges the entries into the file in one step, making it and its folder if need be. Other processes may do
/// the same at once. A file that cannot be parsed is left as it is.
void store_tuning(const std::filesystem::path& path, std::span<const generator::TuningEntry> entries);

}  // namespace shoal::detail
