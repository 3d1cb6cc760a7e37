#include "dtype.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "problem/problem.hpp"

namespace shoal::files {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

struct Boolean {
  std::uint8_t byte;

  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

/// IEEE binary16: a sign, five bits of exponent and ten of fraction.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    using Limits = std::numeric_limits<double>;
    const int exponent = (bits >> 10) & 0x1f;
    const int fraction = bits & 0x3ff;
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(0x400 + fraction, exponent - 25);
    if (exponent == 0x1f) size = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
    return (bits & 0x8000) != 0 ? -size : size;
  }
};

template <class Stored>
double next_part(char*& bytes, bool swapped) {
  if (swapped) std::reverse(bytes, bytes + sizeof(Stored));
  Stored part{};
  std::memcpy(&part, bytes, sizeof(Stored));
  bytes += sizeof(Stored);
  return static_cast<double>(part);
}

template <class Stored, int parts>
void decode(char* bytes, bool swapped, std::span<Value> values) {
  for (Value& value : values) {
    value = next_part<Stored>(bytes, swapped);
    if constexpr (parts == 2) value.imag(next_part<Stored>(bytes, swapped));
  }
}

template <class Stored, int parts = 1>
constexpr Dtype stored_as(std::string_view code, Type type) {
  return {.code = code, .bytes = parts * int{sizeof(Stored)}, .type = type, .decode = decode<Stored, parts>};
}

// numpy.linalg.solve takes every integer, however narrow, to double precision. The four types that need
// no conversion come first, for dtype_of.
constexpr std::array dtypes{
    stored_as<float>("f4", Type::f32),        stored_as<double>("f8", Type::f64),
    stored_as<float, 2>("c8", Type::c64),     stored_as<double, 2>("c16", Type::c128),
    stored_as<Half>("f2", Type::f32),         stored_as<Boolean>("b1", Type::f64),
    stored_as<std::int8_t>("i1", Type::f64),  stored_as<std::uint8_t>("u1", Type::f64),
    stored_as<std::int16_t>("i2", Type::f64), stored_as<std::uint16_t>("u2", Type::f64),
    stored_as<std::int32_t>("i4", Type::f64), stored_as<std::uint32_t>("u4", Type::f64),
    stored_as<std::int64_t>("i8", Type::f64), stored_as<std::uint64_t>("u8", Type::f64),
};

}  // namespace

std::optional<Dtype> parse_dtype(std::string_view descr) {
  const bool swapped = descr.starts_with(native_order == '<' ? '>' : '<');
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  for (Dtype dtype : dtypes) {
    dtype.swapped = swapped;
    if (dtype.code == descr) return dtype;
  }
  return std::nullopt;
}

Dtype dtype_of(Type type) { return *std::ranges::find(dtypes, type, &Dtype::type); }

Dtype int32_dtype() { return *std::ranges::find(dtypes, "i4", &Dtype::code); }

std::string descr_of(const Dtype& dtype) { return native_order + std::string(dtype.code); }

Type promote(Type left, Type right) {
  const bool single = generator::real_bytes(left) == 4 && generator::real_bytes(right) == 4;
  if (generator::is_complex(left) || generator::is_complex(right)) return single ? Type::c64 : Type::c128;
  return single ? Type::f32 : Type::f64;
}

}  // namespace shoal::files
