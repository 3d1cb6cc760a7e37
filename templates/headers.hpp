// The device headers of this folder and of the families, as text built into the library.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace shoal::templates {

struct Header {
  const char* name;
  const char* text;
};

std::span<const Header> headers();

/// Null if there is none of that name.
const Header* find_header(std::string_view name, std::span<const Header> among = headers());

/// The headers that a source names in quotes or angle brackets, then those that they name, each once.
///
/// A kernel's key covers these, and a compiler is given no others. So an include that this cannot see fails
/// to compile, and never leaves a stale kernel in the cache.
std::vector<Header> included_by(std::string_view source, std::span<const Header> among = headers());

}  // namespace shoal::templates
