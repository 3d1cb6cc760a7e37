#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <shoal/descriptors.hpp>
#include <shoal/plan.hpp>
#include <shoal/stream.hpp>

namespace shoal {

namespace detail {
struct EngineAccess;
struct Hooks;
}  // namespace detail

/// Where kernels run.
class Device {
 public:
  /// A GPU. Without an ordinal: the one that is current on the thread that makes the engine, else the first.
  static constexpr Device cuda(std::optional<int> ordinal = {}) { return {false, ordinal}; }
  /// The CPU, running the GPU's source. It is for correctness, not speed, and needs a C++ compiler.
  static constexpr Device host() { return {true, {}}; }

  [[nodiscard]] constexpr bool is_host() const { return host_; }
  [[nodiscard]] constexpr std::optional<int> ordinal() const { return ordinal_; }

 private:
  constexpr Device(bool host, std::optional<int> ordinal) : host_(host), ordinal_(ordinal) {}

  bool host_;
  std::optional<int> ordinal_;
};

struct EngineOptions {
  Device device = Device::cuda();
  /// Defaults to $SHOAL_CACHE_DIR, else $XDG_CACHE_HOME/shoal, else ~/.cache/shoal.
  std::optional<std::filesystem::path> cache_dir = {};
};

/// Makes plans for one device. Safe to use from many threads; copies share their kernels.
class Engine {
 public:
  /// Throws Error::Kind::unavailable if a GPU is asked for and there is no driver or no GPU.
  Engine();
  explicit Engine(const EngineOptions& options);

  /// Does all the slow work: chooses, generates, compiles (or reads from the cache) and loads a kernel.
  [[nodiscard]] Plan plan(const Gesv& problem) const;
  [[nodiscard]] Plan plan(const Getrf& problem) const;
  [[nodiscard]] Plan plan(const Getrs& problem) const;
  /// From the text form, such as "getrs c128 n=6 nrhs=2 op=adjoint a=row-major".
  [[nodiscard]] Plan plan(std::string_view problem) const;

  /// Waits for the work on a stream.
  void synchronize(Stream stream = {}) const;

  /// The device, with its ordinal if it is a GPU.
  [[nodiscard]] Device device() const;
  /// The card's name, or "host".
  [[nodiscard]] std::string device_name() const;

 private:
  friend struct detail::EngineAccess;
  Engine(const EngineOptions& options, const detail::Hooks& hooks);

  std::shared_ptr<detail::EngineState> state_;
};

}  // namespace shoal
