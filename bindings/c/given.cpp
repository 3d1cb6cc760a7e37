#include "given.hpp"

#include <sstream>

namespace shoal::c {

void refuse_value(const std::string& name, std::int64_t value, const std::string& rest,
                  shoalStatus_t status) {
  refuse(name + " is " + std::to_string(value) + ", " + rest, status);
}

void check_count(const char* name, std::int64_t value) {
  if (value < 0) refuse_value(name, value, "but cannot be negative");
}

Op op_of(const char* name, shoalOperation_t op) {
  return chosen(name, op, {Op::none, Op::transpose, Op::adjoint}, "SHOAL_OP_N, SHOAL_OP_T or SHOAL_OP_C");
}

Device device_of(const char* name, int device) {
  if (device >= 0) return Device::cuda(device);
  if (device == SHOAL_DEVICE_HOST) return Device::host();
  if (device == SHOAL_DEVICE_CURRENT) return Device::cuda();
  refuse_value(name, device, "but must be a GPU's ordinal, SHOAL_DEVICE_CURRENT or SHOAL_DEVICE_HOST");
}

EngineOptions engine_options(const shoalOptions_t* given) {
  EngineOptions options;
  if (given == nullptr) return options;
  const shoalOptions_t own = current_form("options", given, "shoalOptions_t",
                                          offsetof(shoalOptions_t, cache_only) + sizeof(std::int64_t));
  if (own.cache_dir != nullptr) options.cache_dir = own.cache_dir;
  if (own.read_only_caches != nullptr) {
    auto& folders = options.read_only_caches.emplace();
    std::istringstream list(own.read_only_caches);
    for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder);
  }
  if (own.tuning != nullptr) options.tuning = own.tuning;
  if (own.workspace_cap != 0) options.workspace_cap = own.workspace_cap;
  if (own.log != nullptr)
    options.log = [log = own.log, data = own.log_data](std::string_view line) {
      log(std::string(line).c_str(), data);
    };
  if (own.cache_only < SHOAL_SWITCH_OFF || own.cache_only > SHOAL_SWITCH_ON)
    refuse_value("options.cache_only", own.cache_only,
                 "but must be SHOAL_SWITCH_DEFAULT, SHOAL_SWITCH_ON or SHOAL_SWITCH_OFF");
  if (own.cache_only != SHOAL_SWITCH_DEFAULT) options.cache_only = own.cache_only == SHOAL_SWITCH_ON;
  return options;
}

}  // namespace shoal::c
