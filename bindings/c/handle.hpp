#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include <shoal/engine.hpp>

#include "status.hpp"

struct shoalHandle {
  shoal::Engine engine;
  shoalStream_t stream = nullptr;
  // Plans that the batched calls have run, by kernel and workspace, or each call would free its own.
  std::map<std::pair<std::string, std::int64_t>, shoal::Plan> kept = {};
  std::mutex kept_mutex = {};
};

namespace shoal::c {

inline shoalHandle& opened(shoalHandle_t handle) {
  return required("handle", handle, SHOAL_STATUS_NOT_INITIALIZED);
}

}  // namespace shoal::c
