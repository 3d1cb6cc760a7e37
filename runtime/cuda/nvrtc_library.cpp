#include "cuda/nvrtc_library.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>

#include <fmt/format.h>

#include <shoal/error.hpp>

namespace shoal::detail::nvrtc {
namespace {

constexpr std::string_view builtins_prefix = "libnvrtc-builtins.so.";

std::vector<std::string> names_to_open() {
  return library_names("SHOAL_NVRTC", {SHOAL_BUILD_NVRTC, "libnvrtc.so.13", "libnvrtc.so.12"});
}

const Library& opened_once(const std::string& name) {
  struct Opened {
    std::mutex mutex;
    std::map<std::string, Library> by_name;
  };
  // Never destroyed, as a compile may still be running when the process exits.
  static Opened& opened = *new Opened;
  const std::scoped_lock lock(opened.mutex);
  return opened.by_name.try_emplace(name, name).first->second;
}

std::optional<Error> shortcoming(const Library& library, const Need& need) {
  if (need.driver_major != 0 && library.version.first > need.driver_major) {
    return Error(
        Error::Kind::unavailable,
        fmt::format("the driver is for CUDA {0} and cannot load what NVRTC {1} makes; update the driver, "
                    "or set SHOAL_NVRTC to a libnvrtc.so.{0}",
                    need.driver_major, library.version_text()));
  }
  const std::vector<int>& known = library.architectures;
  if (need.sm == 0 || std::ranges::count(known, need.sm) > 0) return {};
  return Error(
      Error::Kind::invalid_argument,
      fmt::format(
          "NVRTC {} does not compile for sm_{}, only for sm_{}. {}, and SHOAL_NVRTC chooses the library",
          library.version_text(), need.sm, fmt::join(known, ", sm_"),
          need.sm < known.front() ? "Cards before sm_75 need NVRTC 12" : "Newer cards need a later NVRTC"));
}

}  // namespace

Library::Library(const std::string& name)
    : file_({name}, {"NVRTC, the run-time compiler, was not found",
                     "Install the CUDA toolkit (12 or 13), or run `pip install nvidia-cuda-nvrtc` and set "
                     "SHOAL_NVRTC to its libnvrtc.so.13"}) {
  check(nvrtcVersion(&version.first, &version.second));
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  architectures.resize(count);
  check(nvrtcGetSupportedArchs(architectures.data()));
  // NVRTC opens its builtins by name when it compiles, and does not look beside itself.
  const std::string builtins = std::string(builtins_prefix) + version_text();
  SharedLibrary::preload({std::filesystem::path(path).replace_filename(builtins),
                          std::filesystem::weakly_canonical(path).replace_filename(builtins)});
}

void Library::check(nvrtcResult result) const {
  if (result == NVRTC_SUCCESS) return;
  throw Error(Error::Kind::compilation, fmt::format("NVRTC failed: {}", nvrtcGetErrorString(result)));
}

std::string Library::version_text() const { return fmt::format("{}.{}", version.first, version.second); }

const Library& library_for(const Need& need) {
  std::optional<Error> unsuited;
  std::optional<Error> absent;
  for (const std::string& name : names_to_open()) {
    try {
      const Library& library = opened_once(name);
      const std::optional<Error> fault = shortcoming(library, need);
      if (!fault) return library;
      if (!unsuited) unsuited = fault;
    } catch (const Error& error) {
      absent = error;
    }
  }
  throw Error(unsuited ? *unsuited : *absent);
}

std::optional<std::string> version_by_name() {
  const std::filesystem::path first = names_to_open().front();
  std::optional<std::string> version;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(first.parent_path(), absent)) {
    const std::string name = file.path().filename();
    if (!name.starts_with(builtins_prefix) || std::ranges::count(name, '.') != 3) continue;
    if (version) return {};
    version = name.substr(builtins_prefix.size());
  }
  return version;
}

}  // namespace shoal::detail::nvrtc
