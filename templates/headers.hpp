// The device headers of this folder, as text built into the library.
#pragma once

#include <span>

namespace shoal::templates {

struct Header {
  const char* name;
  const char* text;
};

std::span<const Header> headers();

}  // namespace shoal::templates
