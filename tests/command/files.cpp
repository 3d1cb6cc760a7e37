#include "files.hpp"

#include <bit>

#include <fmt/ranges.h>

#include "input_file.hpp"

namespace shoal::test {
namespace {

void append(std::string& bytes, std::uint64_t bits, int width, bool big_endian = false) {
  for (int i = 0; i < width; ++i) bytes += static_cast<char>(bits >> (8 * (big_endian ? width - 1 - i : i)));
}

std::uint64_t float_bits(double value, int width) {
  return width == 8 ? std::bit_cast<std::uint64_t>(value)
                    : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

/// The place in C order of the element that is `place`-th in Fortran order.
std::int64_t c_place(const Shape& shape, std::int64_t place) {
  std::int64_t result = 0;
  for (const std::int64_t extent : shape) {
    result = result * extent + place % extent;
    place /= extent;
  }
  return result;
}

}  // namespace

std::string raw_npy(std::string_view dictionary, std::string_view data, int version) {
  std::string bytes = "\x93NUMPY";
  append(bytes, version, 2);
  append(bytes, dictionary.size() + 1, version == 1 ? 2 : 4);
  return bytes.append(dictionary).append("\n").append(data);
}

std::string npy(const Dense& array, std::string_view descr, bool fortran_order, int version) {
  const bool big_endian = descr[0] == '>';
  const char kind = descr[1];
  const int width = std::stoi(std::string(descr.substr(2))) / (kind == 'c' ? 2 : 1);
  std::string data;
  for (std::int64_t place = 0; place < std::ssize(array.values); ++place) {
    const Value value = array.values[fortran_order ? c_place(array.shape, place) : place];
    const bool integer = kind == 'i' || kind == 'u';
    append(data, integer ? static_cast<std::int64_t>(value.real()) : float_bits(value.real(), width), width,
           big_endian);
    if (kind == 'c') append(data, float_bits(value.imag(), width), width, big_endian);
  }
  return raw_npy(fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}{}), }}", descr,
                             fortran_order ? "True" : "False", fmt::join(array.shape, ", "),
                             array.shape.size() == 1 ? "," : ""),
                 data, version);
}

Dense read_all(command::Array& array) {
  array.load({});
  const Shape& shape = array.info().shape;
  Values stored(command::size_of(shape, 1).value_or(-1));
  array.read(0, stored);
  Values values(stored.size());
  for (std::int64_t place = 0; place < std::ssize(stored); ++place) {
    values[array.info().fortran_order ? c_place(shape, place) : place] = stored[place];
  }
  return {shape, values};
}

Dense load(const std::filesystem::path& path) {
  command::InputFile file(path);
  return read_all(file.array());
}

}  // namespace shoal::test
