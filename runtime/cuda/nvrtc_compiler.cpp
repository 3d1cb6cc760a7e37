#include "cuda/nvrtc_compiler.hpp"

#include <algorithm>
#include <filesystem>
#include <future>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <nvrtc.h>

#include <shoal/error.hpp>

#include "headers.hpp"
#include "kernels/compiler.hpp"
#include "refuse.hpp"
#include "shared_library.hpp"

namespace shoal::detail {
namespace nvrtc {
namespace {

constexpr std::string_view builtins_prefix = "libnvrtc-builtins.so.";

std::vector<std::string> names_to_open() {
  return library_names("SHOAL_NVRTC", {SHOAL_BUILD_NVRTC, "libnvrtc.so.13", "libnvrtc.so.12"});
}

// Opening NVRTC maps 100 MB and takes many times as long as a cache hit, which needs only its version. That
// is in the name of the builtins beside it, unless the folder holds several.
std::optional<std::string> version_by_name() {
  const std::filesystem::path given = names_to_open().front();
  std::error_code error;
  const std::filesystem::path library = std::filesystem::canonical(given, error);
  if (!given.is_absolute() || error) return {};
  std::vector<std::string> versions;
  for (const auto& file : std::filesystem::directory_iterator(library.parent_path(), error)) {
    const std::string name = file.path().filename();
    if (name.starts_with(builtins_prefix) && std::ranges::count(name, '.') == 3)
      versions.push_back(name.substr(builtins_prefix.size()));
  }
  return versions.size() == 1 ? std::optional(versions.front()) : std::nullopt;
}

class Library {
  SharedLibrary file_{names_to_open(),
                      {"NVRTC, the run-time compiler, was not found",
                       "Install the CUDA toolkit (12 or 13), or run `pip install nvidia-cuda-nvrtc` and set "
                       "SHOAL_NVRTC to its libnvrtc.so.13"}};

 public:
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
#undef SHOAL_NVRTC_FUNCTION

  std::pair<int, int> version;
  std::string path = file_.path();

  Library() {
    check(nvrtcVersion(&version.first, &version.second));
    // NVRTC opens its builtins by name when it compiles, and does not look beside itself.
    const std::string builtins = fmt::format("{}{}.{}", builtins_prefix, version.first, version.second);
    SharedLibrary::preload({std::filesystem::path(path).replace_filename(builtins),
                            std::filesystem::weakly_canonical(path).replace_filename(builtins)});
  }

  void check(nvrtcResult result) const {
    if (result == NVRTC_SUCCESS) return;
    throw Error(Error::Kind::compilation, fmt::format("NVRTC failed: {}", nvrtcGetErrorString(result)));
  }
};

const Library& library() {
  static const Library opened;
  return opened;
}

// The kernels write out every fused multiply-add that they want.
std::vector<std::string> shaping_options(const generator::Target& target) {
  return {"--gpu-architecture=" + target.name(), "--std=c++17", "--fmad=false",
          "--device-as-default-execution-space"};
}

std::vector<std::string> all_options(const generator::Target& target) {
  std::vector<std::string> options = shaping_options(target);
  options.emplace_back("--ptxas-options=-v");
  if (library().version >= std::pair{12, 4}) options.emplace_back("--minimal");
  // NVRTC's own cache would initialise the driver, and its hits have no log.
  if (library().version >= std::pair{12, 9}) options.emplace_back("--no-cache");
  return options;
}

// The number before the first `unit` in ptxas's report, which takes the kernel before what it calls.
int reported(std::string_view log, std::string_view unit) {
  const std::size_t end = log.find(unit);
  if (end == std::string_view::npos) return 0;
  const std::size_t start = log.find_last_not_of("0123456789", end - 1) + 1;
  return std::stoi(std::string(log.substr(start, end - start)));
}

Usage usage_of(std::string_view kernel, std::string_view log) {
  if (const std::size_t start = log.find(fmt::format("entry function '{}'", kernel));
      start != std::string_view::npos)
    log.remove_prefix(start);
  return {.registers = reported(log, " registers"), .stack_bytes = reported(log, " bytes stack frame")};
}

Cubin compile_here(const generator::Source& source, const generator::Target& target,
                   const std::vector<std::string>& options) {
  const Library& api = library();
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const templates::Header& header : templates::included_by(source.text)) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram program = nullptr;
  api.check(api.nvrtcCreateProgram(&program, source.text.c_str(), (source.name + ".cu").c_str(),
                                   static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&program,
                                                                               api.nvrtcDestroyProgram);

  std::vector<const char*> words(options.size());
  std::ranges::transform(options, words.begin(), &std::string::c_str);
  const nvrtcResult result = api.nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());

  const auto read = [&](auto get_size, auto get_bytes) {
    std::size_t size = 0;
    api.check(get_size(program, &size));
    std::string bytes(size, '\0');
    api.check(get_bytes(program, bytes.data()));
    return bytes;
  };
  const std::string log = read(api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
  if (result != NVRTC_SUCCESS) {
    throw Error(Error::Kind::compilation,
                fmt::format("NVRTC {} could not compile {} for {} ({}):\n{}", version(), source.name,
                            target.name(), api.nvrtcGetErrorString(result), log.c_str()));
  }
  Cubin cubin{usage_of(source.name, log), read(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)};
  for (const generator::Entry& entry : source.later) cubin.later.push_back(usage_of(entry.name, log));
  return cubin;
}

// Unless it is told how many blocks to fit, ptxas now and then spills a few registers to fit one more.
Cubin compile_without_needless_stack(const generator::Source& source, const generator::Target& target) {
  std::vector<std::string> options = all_options(target);
  Cubin cubin = compile_here(source, target, options);
  const auto spills = [](const Usage& usage) { return usage.stack_bytes > 0; };
  if (source.bounds_blocks || !(spills(cubin) || std::ranges::any_of(cubin.later, spills))) return cubin;
  options.emplace_back("--ptxas-options=--minnctapersm=1");
  return compile_here(source, target, options);
}

class NvrtcCompiler final : public Compiler {
 public:
  NvrtcCompiler(const generator::Target& target, int driver_major)
      : target_(target), driver_major_(driver_major) {}

  [[nodiscard]] std::string device() const override { return target_.name(); }
  [[nodiscard]] std::string version() const override {
    static const std::optional<std::string> named = version_by_name();
    const std::string number = named ? *named : nvrtc::version();
    if (driver_major_ != 0 && std::stoi(number) > driver_major_) {
      throw Error(Error::Kind::unavailable,
                  fmt::format("the driver is for CUDA {0} and cannot load what NVRTC {1} makes; update the "
                              "driver, or set SHOAL_NVRTC to a libnvrtc.so.{0}",
                              driver_major_, number));
    }
    return "NVRTC " + number;
  }
  // A driver runs the cubins of its own generation and of earlier ones.
  [[nodiscard]] std::vector<std::string> usable_versions() const override {
    constexpr int oldest_major = 12;
    constexpr int last_minor = 15;
    std::vector<std::string> versions;
    for (int major = driver_major_; major >= oldest_major; --major) {
      for (int minor = last_minor; minor >= 0; --minor)
        versions.push_back(fmt::format("NVRTC {}.{}", major, minor));
    }
    return versions;
  }
  [[nodiscard]] std::string warming_needs() const override {
    return driver_major_ == 12 || target_.sm < 75 ? "SHOAL_NVRTC set to a libnvrtc.so.12" : "";
  }
  [[nodiscard]] std::string settings() const override {
    return fmt::to_string(fmt::join(shaping_options(target_), " "));
  }
  [[nodiscard]] std::string compile(const generator::Source& source) const override {
    try {
      check_target(target_);
    } catch (const Error& error) {
      // The caller did not choose this architecture: the card has it.
      throw Error(Error::Kind::unavailable, error.what());
    }
    return nvrtc::compile(source, target_).bytes;
  }

 private:
  generator::Target target_;
  int driver_major_;
};

}  // namespace

std::string version() { return fmt::format("{}.{}", library().version.first, library().version.second); }

std::string path() { return library().path; }

std::vector<generator::Target> targets() {
  const Library& api = library();
  int count = 0;
  api.check(api.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  api.check(api.nvrtcGetSupportedArchs(known.data()));
  std::vector<generator::Target> all(count);
  std::ranges::transform(known, all.begin(), [](int sm) { return generator::Target{.sm = sm}; });
  return all;
}

void check_target(const generator::Target& target) {
  std::vector<int> known;
  for (const generator::Target& each : targets()) known.push_back(each.sm);
  if (std::ranges::find(known, target.sm) != known.end()) return;
  refuse(
      "NVRTC {} does not compile for {}, only for sm_{}. Cards before sm_75 need NVRTC 12, and SHOAL_NVRTC "
      "chooses the library",
      version(), target.name(), fmt::join(known, ", sm_"));
}

Cubin compile(const generator::Source& source, const generator::Target& target) {
  check_target(target);
  // The compiler needs more stack than a caller's worker thread or fibre may have.
  return std::async(std::launch::async, [&] { return compile_without_needless_stack(source, target); }).get();
}

}  // namespace nvrtc

std::unique_ptr<Compiler> make_nvrtc_compiler(const generator::Target& target, int driver_major) {
  return std::make_unique<nvrtc::NvrtcCompiler>(target, driver_major);
}

}  // namespace shoal::detail
