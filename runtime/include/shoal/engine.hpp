#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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
  /// The GPUs that this process can use: 0 with no driver. Starts the driver, as making a GPU's engine does.
  static int cuda_count();

  [[nodiscard]] constexpr bool is_host() const { return host_; }
  [[nodiscard]] constexpr std::optional<int> ordinal() const { return ordinal_; }

 private:
  constexpr Device(bool host, std::optional<int> ordinal) : host_(host), ordinal_(ordinal) {}

  bool host_;
  std::optional<int> ordinal_;
};

struct EngineOptions {
  Device device = Device::cuda();
  /// The writable cache; an empty path means none.
  /// Defaults to $SHOAL_CACHE_DIR, else $XDG_CACHE_HOME/shoal, else ~/.cache/shoal.
  std::optional<std::filesystem::path> cache_dir = {};
  /// Searched first, in order, and never written. Defaults to $SHOAL_READ_ONLY_CACHES, a list with colons.
  std::optional<std::vector<std::filesystem::path>> read_only_caches = {};
  /// Makes a kernel that no cache has an error instead of a compile. Defaults to $SHOAL_CACHE_ONLY.
  std::optional<bool> cache_only = {};
  /// Gets a line for each kernel that is compiled or read from disk, saying why, and for any tuning that
  /// is ignored. Called by the threads that make the engine or plan, those of prepare() too, one at a time,
  /// and never after the engine's last copy is gone. It must not plan.
  std::function<void(std::string_view)> log = {};
  /// The file of results from `shoal tune`, read when the engine is made; an empty path means none. Defaults
  /// to $SHOAL_TUNING, else $XDG_DATA_HOME/shoal/tuning.txt, else ~/.local/share/shoal/tuning.txt.
  std::optional<std::filesystem::path> tuning = {};
  /// The bytes that this engine's plans may grow a context's pool of workspaces to. Defaults to
  /// $SHOAL_WORKSPACE_CAP, else 640 MiB.
  std::optional<std::int64_t> workspace_cap = {};
};

/// The systems of a batch whose orders differ. The lists are on the host, and are read only while planning.
struct MixedBatch {
  std::span<const std::int32_t> orders = {};
  /// In elements, for each system: where its a, factors or inverse starts, or Gemm's b and c. Unless given,
  /// each follows the last.
  std::span<const std::int64_t> matrix_offsets = {};
  /// The same for its b, x and y. Pivots always follow each other.
  std::span<const std::int64_t> side_offsets = {};
};

/// Where an engine's plans got their kernels.
struct Counters {
  std::int64_t memory_hits = 0;
  std::int64_t disk_hits = 0;
  std::int64_t compiled = 0;
  std::int64_t unstored = 0;  ///< Of those compiled, the ones that the disk cache could not keep.
};

/// Makes plans for one device. Safe to use from many threads; copies share their kernels.
class Engine {
 public:
  /// Throws Error::Kind::unavailable if a GPU is asked for and there is no driver or no GPU.
  Engine();
  explicit Engine(const EngineOptions& options);

  /// Does all the slow work: chooses, generates, compiles (or reads from the cache) and loads a kernel.
  [[nodiscard]] Plan plan(const Descriptor& problem) const;
  /// From the text form, such as "getrs c128 n=6 nrhs=2 op=adjoint a=row-major".
  [[nodiscard]] Plan plan(std::string_view problem) const;
  /// For one batch of mixed orders: a problem of LU, Cholesky, Trsm or a product, whose n is left at 0 or out
  /// of the text. The plan is not remembered, and holds lists in the device's memory.
  [[nodiscard]] Plan plan(const Descriptor& problem, const MixedBatch& batch) const;
  [[nodiscard]] Plan plan(std::string_view problem, const MixedBatch& batch) const;

  /// Plans on a background thread. The future may be dropped: a later plan() finds the result, or waits for
  /// it. A bad problem is refused at once; any other error reaches the future, and that later plan().
  // NOLINTBEGIN(modernize-use-nodiscard)
  std::future<Plan> prepare(const Descriptor& problem) const;
  std::future<Plan> prepare(std::string_view problem) const;
  // NOLINTEND(modernize-use-nodiscard)

  [[nodiscard]] Counters counters() const;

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
