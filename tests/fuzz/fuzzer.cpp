// libFuzzer's entry point, built once for each parser.
#include <cstddef>
#include <cstdint>

#include "parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  shoal::fuzz::SHOAL_PARSER({reinterpret_cast<const char*>(data), size});
  return 0;
}
