#pragma once

#include <memory>
#include <string>

#include <doctest/doctest.h>

#include <shoal/batched.h>

#include "device.hpp"

namespace shoal::test {

/// A handle for the back end under test, and an engine for its buffers.
struct Rig {
  Rig() { REQUIRE((on_gpu() ? shoalCreate(&handle) : shoalCreateOnDevice(&handle, SHOAL_DEVICE_HOST)) == 0); }
  Rig(const Rig&) = delete;
  Rig& operator=(const Rig&) = delete;
  ~Rig() { shoalDestroy(handle); }

  Engine engine{{.device = device()}};
  shoalHandle_t handle = nullptr;
};

inline void check_status(shoalStatus_t status, const std::string& part,
                         shoalStatus_t expected = SHOAL_STATUS_INVALID_VALUE) {
  const std::string message = shoalGetLastErrorMessage();
  INFO(message, " should hold: ", part);
  CHECK(status == expected);
  CHECK(message.find(part) != std::string::npos);
}

inline void check_success(shoalStatus_t status) {
  REQUIRE_MESSAGE(status == SHOAL_STATUS_SUCCESS, std::string(shoalGetLastErrorMessage()));
}

using OwnedPlan = std::unique_ptr<shoalPlan, decltype(&shoalPlanDestroy)>;

inline OwnedPlan plan_of(shoalHandle_t handle, const char* problem) {
  shoalPlan_t plan = nullptr;
  check_success(shoalPlanCreate(handle, problem, &plan));
  return {plan, shoalPlanDestroy};
}

inline shoalArguments_t batch_of(std::int64_t count) {
  shoalArguments_t arguments{};
  arguments.size = sizeof arguments;
  arguments.batch = count;
  return arguments;
}

}  // namespace shoal::test
