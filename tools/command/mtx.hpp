// The Matrix Market format: a banner, comments, a line of sizes, and then one entry on each line.
#pragma once

#include <istream>
#include <memory>
#include <string>

#include "array_files.hpp"

namespace shoal::command {

/// Reads the banner and the sizes; `load` reads the entries. They may come in any order, so the non-zero
/// ones are held in memory. The stream must outlive the array. Messages start with `name`.
std::unique_ptr<Array> open_mtx(std::istream& stream, const std::string& name);

}  // namespace shoal::command
