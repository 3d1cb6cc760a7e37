// What the solver needs of an array in a file, whatever the file's format.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <shoal/types.hpp>

namespace shoal::files {

/// Wide enough to carry an element of any file to any of the four types with no extra rounding.
using Value = std::complex<double>;
using Shape = std::vector<std::int64_t>;

struct ArrayInfo {
  std::string name;
  Shape shape;
  Type type = Type::f64;       // that its elements are solved in, unless the other operand is wider
  bool fortran_order = false;  // whether the first index runs fastest, or else the last
  std::string doubt = {};      // what `load` accepted, but the user should know of
  std::int64_t dropped = 0;    // non-zero entries that `load` found outside the blocks
};

/// Making one reads only the header, so that a wrong shape is refused before any long read.
class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  virtual ~Array() = default;

  [[nodiscard]] virtual const ArrayInfo& info() const = 0;

  /// Finishes checking the file. With `blocks`, which needs a square matrix, only the diagonal blocks of that
  /// order will be read, and the non-zero entries outside them are counted.
  virtual void load(std::optional<std::int64_t> blocks) = 0;

  /// Consecutive elements in the array's own order. Needs `load`.
  virtual void read(std::int64_t first, std::span<Value> values) = 0;
};

/// `unit` times the number of elements, or nothing if that does not fit 63 bits.
std::optional<std::int64_t> size_of(const Shape& shape, std::int64_t unit);

/// As Python writes a tuple: "(3,)", "(2, 3)".
std::string shape_text(const Shape& shape);

}  // namespace shoal::files
