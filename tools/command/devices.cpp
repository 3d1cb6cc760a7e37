#include "devices.hpp"

#include "backend.hpp"
#include "bad_input.hpp"
#include "decimal.hpp"
#include "report.hpp"

namespace shoal::command {

std::optional<Device> parse_device(std::string_view text) {
  constexpr std::string_view numbered = "cuda:";
  if (text == "auto") return std::nullopt;
  if (text == "host") return Device::host();
  if (text == "cuda") return Device::cuda();
  if (text.starts_with(numbered)) {
    const std::optional<std::int64_t> ordinal = parse_decimal(text.substr(numbered.size()), 0, INT32_MAX);
    if (ordinal) return Device::cuda(static_cast<int>(*ordinal));
  }
  throw bad_input("--device is {}; it must be auto, host, cuda or cuda:N, with N from 0", excerpt(text));
}

std::string device_text(Device device) {
  return device.is_host() ? "host" : fmt::format("cuda:{}", device.ordinal().value_or(0));
}

Engine open_engine(std::optional<Device> device) {
  try {
    return Engine({.device = device.value_or(Device::cuda())});
  } catch (const Error& error) {
    if (device || error.kind() != Error::Kind::unavailable) throw;
    note(fmt::format("using the host back end (the CPU): {}", error.what()));
    return Engine({.device = Device::host()});
  }
}

generator::Target find_target(const std::optional<std::string>& arch) {
  if (arch) return generator::Target::parse(*arch);
  try {
    return detail::make_cuda_backend(std::nullopt)->target();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unavailable) throw;
    throw bad_input("give an architecture, such as --arch sm_90, since there is no GPU to take it from: {}",
                    error.what());
  }
}

}  // namespace shoal::command
