// NumPy's .npy format: "\x93NUMPY", two bytes of version, the header's length (little-endian; two bytes in
// version 1, else four), a Python dictionary of `descr`, `fortran_order` and `shape`, and the elements.
#pragma once

#include <istream>
#include <memory>
#include <string>
#include <string_view>

#include "array.hpp"
#include "dtype.hpp"

namespace shoal::files {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads the header, and checks that the stream holds exactly the data that it describes. The stream must
/// be seekable and outlive the array. Messages start with `name`.
std::unique_ptr<Array> open_npy(std::istream& stream, const std::string& name);

/// The bytes before the data of a C-order array.
std::string npy_header(const Dtype& dtype, const Shape& shape);

}  // namespace shoal::files
