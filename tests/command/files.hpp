// Makes and reads the tests' files. Writing shares no code with the command.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <shoal/error.hpp>

#include "array_files.hpp"

namespace shoal::test {

using command::Shape;
using command::Value;
using Values = std::vector<Value>;

/// Its values are in C order.
struct Dense {
  Shape shape;
  Values values;

  friend bool operator==(const Dense&, const Dense&) = default;
};

/// A .npy file with any header and any data.
std::string raw_npy(std::string_view dictionary, std::string_view data, int version = 1);

/// `descr` is a byte order and one of f4, f8, c8, c16, and the integers.
std::string npy(const Dense& array, std::string_view descr = "<f8", bool fortran_order = false,
                int version = 1);

/// Every element, in C order.
Dense read_all(command::Array& array);
Dense load(const std::filesystem::path& path);

/// The message of the Error::Kind::invalid_argument that `action` throws, or "accepted".
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::invalid_argument) throw;
    return error.what();
  }
  return "accepted";
}

}  // namespace shoal::test

#define CHECK_SAYS(text, part)                   \
  do {                                           \
    const std::string said = (text);             \
    INFO(said);                                  \
    CHECK(said.find(part) != std::string::npos); \
  } while (false)
