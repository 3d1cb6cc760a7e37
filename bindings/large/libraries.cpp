// Finds the libraries, and says what to install.
#include <array>
#include <filesystem>

#include <fmt/format.h>

#include "cuda/cuda_driver.hpp"
#include "refuse.hpp"
#include "routines.hpp"

namespace shoal::large {
namespace {

namespace fs = std::filesystem;

struct Package {
  std::string_view name;
  const char* variable;
  std::string_view cure;
};

const Package& package_of(Library library) {
  static constexpr std::array<Package, 4> packages{{
      {"cuSOLVER", "SHOAL_CUSOLVER",
       "the CUDA toolkit, or the wheel nvidia-cusolver (tools/setup --cusolver; nvidia-cusolver-cu12 for "
       "CUDA 12)"},
      {"cuSOLVERMp", "SHOAL_CUSOLVERMP",
       "the wheel nvidia-cusolvermp-cu13 0.9, with cuBLASMp and NCCL 2.29 or later (tools/setup "
       "--cusolvermp)"},
      {"LAPACK", "SHOAL_LAPACK", "liblapack3 or libopenblas0"},
      {"ScaLAPACK", "SHOAL_SCALAPACK",
       "the one for your MPI, such as libscalapack-openmpi-dev (tools/setup --scalapack)"},
  }};
  const auto index = static_cast<std::size_t>(library);
  if (index >= packages.size()) refuse("{} is not a Library", static_cast<int>(library));
  return packages[index];
}

/// Where tools/setup puts NVIDIA's wheels, beside the build's own NVRTC, and on the loader's path.
std::vector<std::string> places_of(const std::string& file) {
  return {fs::path(SHOAL_BUILD_SOLVERS) / file, fs::path(SHOAL_BUILD_NVRTC).replace_filename(file), file};
}

/// CUDA 13 has cuSOLVER 12. One that is newer than the driver would open, and then fail.
std::vector<std::string> cusolver_names() {
  int version = 13000;
  if (Device::cuda_count() > 0) detail::Driver::get().driver_version(&version);
  std::vector<std::string> names;
  for (int major = version >= 13000 ? 12 : 11; major >= 11; --major) {
    for (const std::string& place : places_of(fmt::format("libcusolver.so.{}", major)))
      names.push_back(place);
  }
  return names;
}

std::vector<std::string> scalapack_names(const Ranks* ranks) {
  const auto communicator = ranks != nullptr ? ranks->communicator() : std::nullopt;
  std::vector<std::string> names;
  for (const std::string_view mpi : {"openmpi", "mpich"}) {
    if (communicator && communicator->implementation != mpi) continue;
    for (const char* version : {"", ".2.2", ".2.1"})
      names.push_back(fmt::format("libscalapack-{}.so{}", mpi, version));
  }
  names.emplace_back("libscalapack.so");
  return names;
}

std::vector<std::string> usual_names(Library library, const Ranks* ranks) {
  if (library == Library::cusolver) return cusolver_names();
  if (library == Library::scalapack) return scalapack_names(ranks);
  if (library == Library::lapack) return {"libopenblas.so.0", "liblapack.so.3"};
  // One name only, so that the loader's message is about what that file lacks, which is often NCCL.
  const std::vector<std::string> places = places_of("libcusolverMp.so.0");
  std::error_code missing;
  for (const std::string& place : places) {
    if (fs::exists(place, missing)) return {place};
  }
  return {places.back()};
}

}  // namespace

std::string_view name(Library library) { return package_of(library).name; }

detail::SharedLibrary open_library(Library library, const Ranks* ranks) {
  const Package& package = package_of(library);
  return {detail::library_names(package.variable, usual_names(library, ranks)),
          {fmt::format("a large matrix needs {}, which could not be opened", package.name),
           fmt::format("Install {}, or set {} to the library", package.cure, package.variable)}};
}

std::string locate(Library library) { return open_library(library, nullptr).path(); }

}  // namespace shoal::large
