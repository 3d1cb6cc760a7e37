#include "link.hpp"

#include <memory>
#include <stdexcept>

#include <fmt/format.h>
#include <nvJitLink.h>
#include <nvrtc.h>

#include "mathdx.hpp"
#include "problem/signature.hpp"

namespace shoal::bench::dx {
namespace {

constexpr std::string_view staging =
#include "staging.inc"
    ;
constexpr std::string_view lu =
#include "lu.inc"
    ;
constexpr std::string_view spectral =
#include "spectral.inc"
    ;

std::string source_of(const Variant& variant) {
  constexpr const char* elements[] = {"float", "double", "float2", "double2"};
  const generator::Problem& problem = variant.problem;
  const generator::Signature signature = generator::signature_of(problem);
  std::string text = fmt::format(
      "using Element = {};\n"
      "enum class Team {{ block, thread, thread_on_copy }};\n"
      "constexpr Team team = static_cast<Team>({});\n"
      "constexpr unsigned n = {}, threads = {}, systems = {}, ld = {};\n",
      elements[static_cast<int>(problem.type())], static_cast<int>(variant.team), problem.n(),
      variant.threads, variant.systems, variant.ld);
  for (const Region& region : variant.regions())
    text += fmt::format("constexpr unsigned {0}_stride = {1}, {0}_offset = {2};\n", region.name,
                        region.stride, region.offset);
  if (variant.spectral()) {
    text += fmt::format(
        "using Real = {};\n"
        "#define SHOAL_VECTORS {:d}\n"
        "constexpr bool vectors = SHOAL_VECTORS, hermitian = {};\n"
        "constexpr unsigned m = {}, ld_v = {}, work_size = {};\n",
        elements[static_cast<int>(generator::real_type(problem.type()))], variant.has("v"), variant.has("w"),
        rows_of(problem), variant.ld_v(), variant.work);
  } else {
    text += fmt::format(
        "constexpr bool factors = {}, solves = {}, writes_factors = {};\n"
        "constexpr unsigned nrhs = {};\n",
        signature.info, variant.has("b"), signature.find("a")->written, problem[generator::field::nrhs]);
  }
  return fmt::format("{}{}#line 1\n{}", text, staging, variant.spectral() ? spectral : lu);
}

template <class Handle, class GetSize, class Get>
std::string read(Handle handle, GetSize get_size, Get get) {
  std::size_t size = 0;
  get_size(handle, &size);
  std::string bytes(size, '\0');
  if (size > 0) get(handle, bytes.data());
  return bytes;
}

std::string compile(const std::string& source, const std::string& arch) {
  nvrtcProgram program = nullptr;
  if (nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS)
    throw std::runtime_error("NVRTC did not start");
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const char* options[] = {arch.c_str(), "-std=c++17", "-dlto", "-rdc=true"};
  if (nvrtcCompileProgram(program, std::size(options), options) != NVRTC_SUCCESS)
    throw std::runtime_error("NVRTC: " + read(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  return read(program, nvrtcGetLTOIRSize, nvrtcGetLTOIR);
}

}  // namespace

std::string make_cubin(const Variant& variant) {
  const std::string arch = "-arch=" + variant.target.name();
  const std::string caller = compile(source_of(variant), arch);
  const DeviceFunction function = device_function(variant);

  const char* options[] = {arch.c_str(), "-lto"};
  nvJitLinkHandle linker = nullptr;
  if (nvJitLinkCreate(&linker, std::size(options), options) != NVJITLINK_SUCCESS)
    throw std::runtime_error("nvJitLink refuses " + arch);
  const std::unique_ptr<nvJitLinkHandle, decltype(&nvJitLinkDestroy)> owner(&linker, nvJitLinkDestroy);
  const auto check = [&](nvJitLinkResult result) {
    if (result != NVJITLINK_SUCCESS)
      throw std::runtime_error("nvJitLink: " + read(linker, nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog));
  };
  check(nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, caller.data(), caller.size(), "kernel"));
  check(nvJitLinkAddData(linker, NVJITLINK_INPUT_LTOIR, function.lto_ir.data(), function.lto_ir.size(),
                         "function"));
  check(nvJitLinkAddData(linker, NVJITLINK_INPUT_FATBIN, function.fatbin.data(), function.fatbin.size(),
                         "routines"));
  check(nvJitLinkComplete(linker));
  return read(linker, nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin);
}

}  // namespace shoal::bench::dx
