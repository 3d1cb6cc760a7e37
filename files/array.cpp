#include "array.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace shoal::files {

std::optional<std::int64_t> size_of(const Shape& shape, std::int64_t unit) {
  if (std::ranges::find(shape, 0) != shape.end()) return 0;
  std::int64_t size = unit;
  for (const std::int64_t extent : shape) {
    if (__builtin_mul_overflow(size, extent, &size)) return std::nullopt;
  }
  return size;
}

std::string shape_text(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace shoal::files
