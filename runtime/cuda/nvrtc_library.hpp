// Finds and opens an NVRTC that suits a card and its driver.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <nvrtc.h>

#include "cuda/nvrtc_compiler.hpp"
#include "shared_library.hpp"

namespace shoal::detail::nvrtc {

class Library {
  SharedLibrary file_;

 public:
  explicit Library(const std::string& name);

// NOLINTNEXTLINE(bugprone-macro-parentheses): it expands to a declaration
#define SHOAL_NVRTC_FUNCTION(name) decltype(::name)* name = file_.get<decltype(::name)>(#name)
  SHOAL_NVRTC_FUNCTION(nvrtcVersion);
  SHOAL_NVRTC_FUNCTION(nvrtcGetErrorString);
  SHOAL_NVRTC_FUNCTION(nvrtcGetNumSupportedArchs);
  SHOAL_NVRTC_FUNCTION(nvrtcGetSupportedArchs);
  SHOAL_NVRTC_FUNCTION(nvrtcCreateProgram);
  SHOAL_NVRTC_FUNCTION(nvrtcDestroyProgram);
  SHOAL_NVRTC_FUNCTION(nvrtcCompileProgram);
  SHOAL_NVRTC_FUNCTION(nvrtcGetProgramLogSize);
  SHOAL_NVRTC_FUNCTION(nvrtcGetProgramLog);
  SHOAL_NVRTC_FUNCTION(nvrtcGetCUBINSize);
  SHOAL_NVRTC_FUNCTION(nvrtcGetCUBIN);
  SHOAL_NVRTC_FUNCTION(nvrtcGetPTXSize);
  SHOAL_NVRTC_FUNCTION(nvrtcGetPTX);
#undef SHOAL_NVRTC_FUNCTION

  void check(nvrtcResult result) const;
  /// Such as "13.0".
  [[nodiscard]] std::string version_text() const;

  std::pair<int, int> version;
  std::vector<int> architectures;  // in rising order
  std::string path = file_.path();
};

/// The first that meets the need, of the one that SHOAL_NVRTC names or else the usual ones. If none does, it
/// throws what was wrong with the first that opened.
const Library& library_for(const Need& need);

/// That of the first library that would be tried, if the names of the files beside it tell. Opening NVRTC
/// maps 100 MB, and takes many times as long as a cache hit.
std::optional<std::string> version_by_name();

}  // namespace shoal::detail::nvrtc
