#include "large_grid.hpp"

#include <cctype>

#include "backend.hpp"
#include "bad_input.hpp"
#include "report.hpp"

namespace shoal::command {
namespace {

Device automatic_device(const large::Ranks& ranks, std::optional<large::Library> library) {
  if (library == large::Library::lapack || library == large::Library::scalapack) return Device::host();
  if (library) return Device::cuda();
  try {
    large::together(ranks, [] { detail::make_cuda_backend(std::nullopt); });
    return Device::cuda();
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unavailable) throw;
    note(fmt::format("using the host back end (the CPU): {}", error.what()));
    return Device::host();
  }
}

}  // namespace

std::string library_word(large::Library library) {
  std::string word(large::name(library));
  for (char& letter : word) letter = static_cast<char>(std::tolower(letter));
  return word;
}

std::optional<large::Library> parse_library(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  for (const large::Library library : large_libraries) {
    if (*text == library_word(library)) return library;
  }
  throw bad_input("--library is {}; it must be cusolver, cusolvermp, lapack or scalapack", excerpt(*text));
}

large::Grid open_grid(const std::shared_ptr<const large::Ranks>& ranks, const std::vector<Device>& devices,
                      std::optional<large::Library> library) {
  large::together(*ranks, [&] {
    if (devices.size() <= 1 || std::ssize(devices) == ranks->size()) return;
    throw bad_input(
        "--device lists {0} devices, but a large matrix takes one for each rank, and there are {1}; "
        "run it under mpirun -n {0}",
        devices.size(), ranks->size());
  });
  // Every rank takes part, as some may have been given a device and others not.
  long double automatic = devices.empty() ? 1 : 0;
  ranks->reduce({&automatic, 1}, large::Ranks::Reduction::largest);
  Device device = automatic > 0 ? automatic_device(*ranks, library) : devices.front();
  if (!devices.empty()) device = devices[devices.size() > 1 ? ranks->rank() : 0];
  return large::Grid(ranks, {.device = device, .library = library});
}

}  // namespace shoal::command
