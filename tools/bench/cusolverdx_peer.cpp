// The kernels that shoal_cusolverdx built.
#include <algorithm>
#include <array>
#include <fstream>
#include <stdexcept>

#include "cusolverdx/folder.hpp"
#include "gpu.hpp"
#include "peer.hpp"

namespace shoal::bench {

#if CUDART_VERSION >= 12080
namespace {

namespace fs = std::filesystem;

class Kernel {
 public:
  explicit Kernel(fs::path launch_file) {
    if (!(std::ifstream(launch_file) >> threads_ >> systems_ >> shared_bytes_) || systems_ < 1 ||
        systems_ > max_systems)
      throw std::runtime_error(launch_file.string() + " is not one that shoal_cusolverdx wrote");
    cudaLibrary_t library = nullptr;
    check(cudaLibraryLoadFromFile(&library, launch_file.replace_extension(".cubin").c_str(), nullptr, nullptr,
                                  0, nullptr, nullptr, 0));
    library_.reset(library, cudaLibraryUnload);
    check(cudaLibraryGetKernel(&kernel_, library, "solve"));
    int device = 0;
    check(cudaGetDevice(&device));
    check(cudaKernelSetAttributeForDevice(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes_,
                                          device));
  }

  void run(const Batch& batch, std::int32_t* padded_info) const {
    // Every kernel takes four operands, in these places.
    constexpr std::pair<std::string_view, int> places[] = {{"a", 0}, {"pivots", 1}, {"w", 1}, {"s", 1},
                                                           {"b", 2}, {"u", 2},      {"x", 3}, {"v", 3}};
    std::array<std::byte*, 4> operands{};
    for (const auto& [name, place] : places) {
      if (const Matrices* found = batch.find(name)) operands.at(place) = found->data;
    }
    auto& [a, vector, second, last] = operands;
    std::int64_t count = batch.count;
    void* arguments[] = {&a, &vector, &second, &last, &padded_info, &count};
    const auto blocks = static_cast<unsigned>((batch.count + systems_ - 1) / systems_);
    check(cudaLaunchKernel(kernel_, dim3(blocks), dim3(threads_), arguments, shared_bytes_, nullptr));
  }

  static constexpr int max_systems = 1024;

 private:
  std::shared_ptr<void> library_;
  cudaKernel_t kernel_ = nullptr;
  int threads_ = 0;
  int systems_ = 0;
  int shared_bytes_ = 0;
};

class Cusolverdx final : public Peer {
 public:
  Cusolverdx(fs::path folder, const Engine& engine, const Arena& arena)
      : folder_(std::move(folder)), info_(engine, arena.max_batch + Kernel::max_systems) {
    if (!(std::ifstream(folder_ / "version") >> version_))
      throw std::runtime_error(folder_.string() + " is not a folder that shoal_cusolverdx wrote");
  }

  [[nodiscard]] std::string release() const override { return "cuSolverDx " + version_; }

  std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t /*batch*/) override {
    const fs::path folder = dx::folder_of(folder_, problem);
    if (!fs::is_directory(folder)) return {};
    std::vector<Solver> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const fs::path& path = entry.path();
      if (path.extension() != ".launch") continue;
      // Loaded by the untimed warm-up, so that a kernel which the card refuses fails alone.
      found.push_back({.name = path.stem(),
                       .in_place = false,
                       .run = [this, path, kernel = std::optional<Kernel>()](const Batch& batch) mutable {
                         if (!kernel) kernel.emplace(path);
                         kernel->run(batch, info_.data());
                       }});
    }
    std::ranges::sort(found, {}, &Solver::name);
    return found;
  }

 private:
  fs::path folder_;
  std::string version_;
  Buffer<std::int32_t> info_;
};

}  // namespace

std::unique_ptr<Peer> open_cusolverdx(const fs::path& folder, const Engine& engine, const Arena& arena) {
  return std::make_unique<Cusolverdx>(folder, engine, arena);
}
#else
std::unique_ptr<Peer> open_cusolverdx(const std::filesystem::path& /*folder*/, const Engine& /*engine*/,
                                      const Arena& /*arena*/) {
  throw std::runtime_error("loading its kernels takes a benchmark built with CUDA 12.8 or later");
}
#endif

}  // namespace shoal::bench
