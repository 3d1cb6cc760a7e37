// The C API on a GPU's memory, as the fake driver keeps it.
#include <doctest/doctest.h>

#include <string>

#include <shoal/batched.h>

#include "fake_driver.hpp"

namespace shoal::test {
namespace {

TEST_CASE("a handle keeps its batched calls' workspace to its end, and refuses an info on the host") {
  if (rerun_alone(with_fake_driver())) return;
  const FakeDriver fake;
  const Engine engine;
  Buffer<double*> lists(engine, 2);
  Buffer<int> info(engine, 1);
  const long long operands = fake.allocated();
  shoalHandle_t handle = nullptr;
  REQUIRE(shoalCreate(&handle) == SHOAL_STATUS_SUCCESS);
  const auto solve = [&](int* into) {
    constexpr int n = 180;
    return shoalDgesvBatched(handle, n, 1, lists.data(), n, lists.data() + 1, n, into, 1);
  };
  CHECK(solve(info.data()) == SHOAL_STATUS_SUCCESS);
  CHECK(solve(info.data()) == SHOAL_STATUS_SUCCESS);
  CHECK(fake.allocated() > operands);

  int on_host = 0;
  CHECK(solve(&on_host) == SHOAL_STATUS_INVALID_VALUE);
  CHECK(std::string(shoalGetLastErrorMessage()).starts_with("shoalDgesvBatched: info is at"));
  REQUIRE(FakeDriver::launches.size() == 2);
  CHECK(FakeDriver::launches[0].workspace.data == FakeDriver::launches[1].workspace.data);
  CHECK(shoalDestroy(handle) == SHOAL_STATUS_SUCCESS);
  CHECK(fake.allocated() == operands);
}

}  // namespace
}  // namespace shoal::test
