#include "cuda/nvrtc_compiler.hpp"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "cuda/nvrtc_library.hpp"
#include "headers.hpp"
#include "kernels/compiler.hpp"

namespace shoal::detail {
namespace nvrtc {
namespace {

// From sm_100 on, NVRTC has another optimiser. It unrolls an inner loop in part before the outer one has
// given it constant bounds, so that a triangle of loops leaves a whole system in local memory. This asks for
// the one that serves earlier cards.
constexpr std::string_view earlier_optimiser = "-nvvm-version=nvvm70";

// The kernels write out every fused multiply-add that they want.
std::vector<std::string> shaping_options(const generator::Target& target) {
  std::vector<std::string> options{"--gpu-architecture=" + target.name(), "--std=c++17", "--fmad=false",
                                   "--device-as-default-execution-space"};
  if (target.sm >= 100) options.emplace_back(earlier_optimiser);
  return options;
}

std::vector<std::string> all_options(const Library& api, const generator::Target& target) {
  std::vector<std::string> options = shaping_options(target);
  options.emplace_back("--ptxas-options=-v");
  if (api.version >= std::pair{12, 4}) options.emplace_back("--minimal");
  // NVRTC's own cache would initialise the driver, and its hits have no log.
  if (api.version >= std::pair{12, 9}) options.emplace_back("--no-cache");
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

Cubin compile_here(const Library& api, const generator::Source& source, const generator::Target& target,
                   const std::vector<std::string>& options) {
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
                fmt::format("NVRTC {} could not compile {} for {} ({}):\n{}", api.version_text(), source.name,
                            target.name(), api.nvrtcGetErrorString(result), log.c_str()));
  }
  Cubin cubin{usage_of(source.name, log), read(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN)};
  cubin.ptx = read(api.nvrtcGetPTXSize, api.nvrtcGetPTX);
  for (const generator::Entry& entry : source.later) cubin.later.push_back(usage_of(entry.name, log));
  return cubin;
}

// No NVRTC promises to keep the earlier optimiser.
Cubin compile_with_either_optimiser(const Library& api, const generator::Source& source,
                                    const generator::Target& target, std::vector<std::string>& options) {
  try {
    return compile_here(api, source, target, options);
  } catch (const Error&) {
    if (std::erase(options, earlier_optimiser) == 0) throw;
    return compile_here(api, source, target, options);
  }
}

// Unless it is told how many blocks to fit, ptxas now and then spills a few registers to fit one more.
// And a number that suits one compiler and card may be too many for another.
Cubin compile_without_needless_stack(const Library& api, const generator::Source& source,
                                     const generator::Target& target) {
  std::vector<std::string> options = all_options(api, target);
  Cubin cubin = compile_with_either_optimiser(api, source, target, options);
  const auto spills = [&](const Usage& usage) { return usage.stack_bytes > source.most_stack; };
  if (!spills(cubin) && std::ranges::none_of(cubin.later, spills)) return cubin;
  if (!source.roomier_text.empty()) {
    generator::Source roomier = source;
    roomier.text = source.roomier_text;
    return compile_here(api, roomier, target, options);
  }
  if (api.version < std::pair{12, 3} || source.bounds_blocks) return cubin;
  options.emplace_back("--ptxas-options=--minnctapersm=1");
  return compile_here(api, source, target, options);
}

class NvrtcCompiler final : public Compiler {
 public:
  NvrtcCompiler(const generator::Target& target, int driver_major, const generator::Target& card)
      : target_(target), driver_major_(driver_major), card_(card) {}

  [[nodiscard]] std::string device() const override { return target_.name(); }
  [[nodiscard]] std::string version() const override {
    try {
      return "NVRTC " + nvrtc::version({target_.sm, driver_major_});
    } catch (const Error& error) {
      // The caller did not choose this architecture: the card has it.
      throw Error(Error::Kind::unavailable, error.what());
    }
  }
  [[nodiscard]] std::optional<std::string> likely_version() const override {
    static const std::optional<std::string> named = version_by_name();
    if (!named || (driver_major_ != 0 && std::atoi(named->c_str()) > driver_major_)) return {};
    return "NVRTC " + *named;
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
    return fmt::format("{}{}", fmt::join(shaping_options(target_), " "),
                       card_.sm == target_.sm ? "" : " on " + card_.name());
  }
  [[nodiscard]] std::string compile(const generator::Source& source) const override {
    Cubin cubin = nvrtc::compile(source, target_, driver_major_);
    if (card_.sm == target_.sm) return std::move(cubin.bytes);
    // The driver assembles it.
    const std::string line = ".target " + target_.name();
    return cubin.ptx.replace(cubin.ptx.find(line), line.size(), ".target " + card_.name());
  }

 private:
  generator::Target target_;
  int driver_major_;
  generator::Target card_;
};

}  // namespace

std::string version(const Need& need) { return library_for(need).version_text(); }

std::string path(const Need& need) { return library_for(need).path; }

std::vector<generator::Target> targets(const Need& need) {
  std::vector<generator::Target> all;
  for (const int sm : library_for(need).architectures) all.push_back({.sm = sm});
  return all;
}

Cubin compile(const generator::Source& source, const generator::Target& target, int driver_major) {
  const Library& api = library_for({target.sm, driver_major});
  // The compiler needs more stack than a caller's worker thread or fibre may have.
  return std::async(std::launch::async, [&] { return compile_without_needless_stack(api, source, target); })
      .get();
}

}  // namespace nvrtc

std::unique_ptr<Compiler> make_nvrtc_compiler(const generator::Target& target, int driver_major,
                                              const std::optional<generator::Target>& card) {
  return std::make_unique<nvrtc::NvrtcCompiler>(target, driver_major, card.value_or(target));
}

}  // namespace shoal::detail
