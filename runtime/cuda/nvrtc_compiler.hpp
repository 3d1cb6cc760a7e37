// NVRTC, opened at first use. Needs neither a GPU nor a driver.
#pragma once

#include <string>
#include <vector>

#include "emit/emit.hpp"
#include "target.hpp"

namespace shoal::detail::nvrtc {

/// What one thread of a kernel takes.
struct Usage {
  int registers = 0;
  int stack_bytes = 0;
};

/// With the usage of the source's first kernel.
struct Cubin : Usage {
  std::string bytes;
  std::vector<Usage> later = {};  // for each of Source::later
};

/// Throws Error::Kind::unavailable without NVRTC, invalid_argument for an architecture that it does not know.
Cubin compile(const generator::Source& source, const generator::Target& target);

/// The architectures that this NVRTC compiles for.
std::vector<generator::Target> targets();

/// Refuses an architecture that this NVRTC does not know.
void check_target(const generator::Target& target);

/// Such as "13.0".
std::string version();

/// The library that was opened.
std::string path();

}  // namespace shoal::detail::nvrtc
