#include "devices.hpp"

#include "backend.hpp"
#include "bad_input.hpp"
#include "decimal.hpp"
#include "report.hpp"
#include "words.hpp"

namespace shoal::command {
namespace {

std::optional<Device> named_device(std::string_view text) {
  constexpr std::string_view numbered = "cuda:";
  if (text == "host") return Device::host();
  if (text == "cuda") return Device::cuda();
  if (text.starts_with(numbered)) {
    const std::optional<std::int64_t> ordinal = parse_decimal(text.substr(numbered.size()), 0, INT32_MAX);
    if (ordinal) return Device::cuda(static_cast<int>(*ordinal));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Device> parse_device(std::string_view text) {
  const std::optional<Device> device = named_device(text);
  if (device || text == "auto") return device;
  throw bad_input("--device is {}; it must be auto, host, cuda or cuda:N, with N from 0", excerpt(text));
}

std::vector<Device> parse_devices(std::string_view text) {
  std::vector<Device> devices;
  if (text == "auto") return devices;
  for (const std::string_view item : generator::split(text, ",")) {
    const std::optional<Device> device = named_device(item);
    if (!device) {
      throw bad_input(
          "--device is {}; it must be auto, host, cuda or cuda:N, with N from 0, or a list such as "
          "cuda:0,cuda:1",
          excerpt(text));
    }
    devices.push_back(*device);
  }
  return devices;
}

std::string device_text(Device device) {
  return device.is_host() ? "host" : fmt::format("cuda:{}", device.ordinal().value_or(0));
}

Group open_group(const std::vector<Device>& devices) {
  // A job's chunks are small already.
  const auto open = [](const std::vector<Device>& members) {
    return Group({.devices = members, .memory_cap = INT64_MAX});
  };
  if (!devices.empty()) return open(devices);
  try {
    return open({Device::cuda()});
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unavailable) throw;
    note(fmt::format("using the host back end (the CPU): {}", error.what()));
    return open({Device::host()});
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
