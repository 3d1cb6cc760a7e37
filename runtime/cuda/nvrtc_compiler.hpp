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
  std::string ptx = {};
};

/// What decides which NVRTC serves, if there are several. A 0 is met by any.
struct Need {
  int sm = 0;
  int driver_major = 0;  // the CUDA generation of the driver that will load the cubins
};

// These throw Error::Kind::unavailable if there is no NVRTC, or none for the driver, and invalid_argument for
// an architecture that none knows.

Cubin compile(const generator::Source& source, const generator::Target& target, int driver_major = 0);

/// The architectures that it compiles for.
std::vector<generator::Target> targets(const Need& need = {});

/// Such as "13.0".
std::string version(const Need& need = {});

/// The library that was opened.
std::string path(const Need& need = {});

}  // namespace shoal::detail::nvrtc
