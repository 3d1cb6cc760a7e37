// The readers and writers of files/, under the command's own namespace.
#pragma once

#include "array.hpp"
#include "array_slice.hpp"
#include "dtype.hpp"
#include "npy.hpp"
#include "output_file.hpp"

namespace shoal::command {

using namespace files;

}  // namespace shoal::command
