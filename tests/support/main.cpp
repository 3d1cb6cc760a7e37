#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "device.hpp"
#include "skip.hpp"

shoal::Device shoal::test::device() {
  const char* name = std::getenv("SHOAL_TEST_DEVICE");
  return name != nullptr && std::string_view(name) == "cuda" ? Device::cuda() : Device::host();
}

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  try {
    const shoal::Engine engine({.device = shoal::test::device()});
  } catch (const shoal::Error& error) {
    const bool no_gpu = error.kind() == shoal::Error::Kind::unavailable && shoal::test::on_gpu();
    std::cout << (no_gpu ? "skipped: " : "") << error.what() << '\n';
    return no_gpu ? skipped : EXIT_FAILURE;
  }
  const int status = doctest::Context(argc, argv).run();
  return status == EXIT_SUCCESS && shoal::test::anything_skipped ? skipped : status;
}
