#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/temporary_folder.hpp"

namespace shoal::test {

/// A new, empty folder that goes away with its contents.
using Scratch = detail::TemporaryFolder;

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace shoal::test
