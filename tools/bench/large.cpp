#include "large.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <set>
#include <stdexcept>

#include <fmt/format.h>
#include <shoal/large.hpp>

#include "cusolver_spectral_peer.hpp"

#ifdef SHOAL_HAS_CUSOLVERMP
#include <cusolverMp.h>
#endif

namespace shoal::bench {
namespace {

using large::Index;

/// The default on GPUs.
constexpr int large_block = 512;

void must(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("a direct call failed with status {}", status));
}

std::shared_ptr<void> on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  must(cudaMalloc(&memory, bytes + 1));
  return {memory, cudaFree};
}

/// The median of five runs, after one to warm up.
double milliseconds(const std::function<void()>& prepare, const std::function<void()>& work) {
  std::multiset<double> times;
  for (int run = 0; run < 6; ++run) {
    prepare();
    must(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    work();
    must(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (run > 0) times.insert(time.count());
  }
  return *std::next(times.begin(), 2);
}

struct FactorTiming {
  double milliseconds = 0;
  double last_pivot = 0;  // which shows that both ways did the same work
};

FactorTiming through_shoal(large::Library library, Index n, const std::vector<double>& values, bool lu) {
  const large::Matrix a =
      large::Matrix::scatter(large::Grid({.library = library, .block = large_block}), n, n, values.data());
  std::optional<large::Matrix> copy;
  std::optional<large::Lu> factors;
  std::optional<large::Cholesky> factor;
  const auto prepare = [&] {
    factors.reset();
    factor.reset();
    copy = a;
  };
  const double time = milliseconds(prepare, [&] {
    if (lu) factors.emplace(std::move(*copy));
    if (!lu) factor.emplace(std::move(*copy));
  });
  return {time, (lu ? factors->factors().diagonal() : factor->factor().diagonal()).back().real()};
}

class Direct {
 public:
  Direct(Index n, const std::vector<double>& values, bool lu) : n_(n), lu_(lu), bytes_(values.size() * 8) {
    must(cudaMemcpy(original_.get(), values.data(), bytes_, cudaMemcpyHostToDevice));
    must(cudaStreamCreate(&stream_));
  }
  Direct(const Direct&) = delete;
  Direct& operator=(const Direct&) = delete;
  ~Direct() { cudaStreamDestroy(stream_); }

  FactorTiming cusolver() {
    cusolverDnHandle_t handle = nullptr;
    cusolverDnParams_t parameters = nullptr;
    must(cusolverDnCreate(&handle));
    must(cusolverDnCreateParams(&parameters));
    must(cusolverDnSetStream(handle, stream_));
    must(lu_ ? cusolverDnXgetrf_bufferSize(handle, parameters, n_, n_, type, a(), n_, type, &device_, &host_)
             : cusolverDnXpotrf_bufferSize(handle, parameters, lower, n_, type, a(), n_, type, &device_,
                                           &host_));
    const FactorTiming timing = time([&](void* work, void* host_work) {
      return lu_ ? cusolverDnXgetrf(handle, parameters, n_, n_, type, a(), n_, pivots(), type, work, device_,
                                    host_work, host_, info())
                 : cusolverDnXpotrf(handle, parameters, lower, n_, type, a(), n_, type, work, device_,
                                    host_work, host_, info());
    });
    must(cusolverDnDestroyParams(parameters));
    must(cusolverDnDestroy(handle));
    return timing;
  }

#ifdef SHOAL_HAS_CUSOLVERMP
  FactorTiming cusolver_mp() {
    const int gpu = 0;
    ncclComm_t communicator = nullptr;
    cusolverMpHandle_t handle = nullptr;
    cusolverMpGrid_t grid = nullptr;
    cusolverMpMatrixDescriptor_t shape = nullptr;
    must(ncclCommInitAll(&communicator, 1, &gpu));
    must(cusolverMpCreate(&handle, gpu, stream_));
    must(cusolverMpCreateDeviceGrid(handle, &grid, communicator, 1, 1, CUSOLVERMP_GRID_MAPPING_COL_MAJOR));
    must(cusolverMpCreateMatrixDesc(&shape, grid, type, n_, n_, large_block, large_block, 0, 0, n_));
    must(lu_ ? cusolverMpGetrf_bufferSize(handle, n_, n_, a(), 1, 1, shape, pivots(), type, &device_, &host_)
             : cusolverMpPotrf_bufferSize(handle, lower, n_, a(), 1, 1, shape, type, &device_, &host_));
    const FactorTiming timing = time([&](void* work, void* host_work) {
      return lu_ ? cusolverMpGetrf(handle, n_, n_, a(), 1, 1, shape, pivots(), type, work, device_, host_work,
                                   host_, info())
                 : cusolverMpPotrf(handle, lower, n_, a(), 1, 1, shape, type, work, device_, host_work, host_,
                                   info());
    });
    must(cusolverMpDestroyMatrixDesc(shape));
    must(cusolverMpDestroyGrid(grid));
    must(cusolverMpDestroy(handle));
    must(ncclCommDestroy(communicator));
    return timing;
  }
#endif

 private:
  static constexpr cudaDataType type = CUDA_R_64F;
  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

  [[nodiscard]] double* a() const { return static_cast<double*>(a_.get()); }
  [[nodiscard]] std::int64_t* pivots() const { return static_cast<std::int64_t*>(pivots_.get()); }
  [[nodiscard]] int* info() const { return static_cast<int*>(info_.get()); }

  FactorTiming time(const std::function<int(void*, void*)>& call) const {
    const std::shared_ptr<void> work = on_gpu(device_);
    std::vector<char> host_work(host_ + 1);
    const auto restore = [&] { must(cudaMemcpy(a(), original_.get(), bytes_, cudaMemcpyDeviceToDevice)); };
    FactorTiming timing{milliseconds(restore, [&] { must(call(work.get(), host_work.data())); })};
    must(cudaMemcpy(&timing.last_pivot, a() + n_ * n_ - 1, sizeof(double), cudaMemcpyDeviceToHost));
    return timing;
  }

  Index n_;
  bool lu_;
  std::size_t bytes_;
  std::size_t device_ = 0;
  std::size_t host_ = 0;
  cudaStream_t stream_ = nullptr;
  std::shared_ptr<void> original_ = on_gpu(bytes_);
  std::shared_ptr<void> a_ = on_gpu(bytes_);
  std::shared_ptr<void> pivots_ = on_gpu(8 * (n_ + large_block));
  std::shared_ptr<void> info_ = on_gpu(sizeof(int));
};

}  // namespace

Figures report_large(std::int64_t order) {
  Figures figures{.card = Engine().device_name()};
  fmt::print("{}, f64, order {}\n", figures.card, order);
  std::vector<double> values(order * order);
  std::minstd_rand bits;
  for (double& value : values) value = static_cast<double>(bits()) * 0x1p-30 - 1;
  for (const bool lu : {true, false}) {
    for (Index k = 0; k < order && !lu; ++k) values[k * (order + 1)] = static_cast<double>(order);
    Direct direct(order, values, lu);
    const auto compare = [&](large::Library library, const FactorTiming& theirs) {
      const FactorTiming ours = through_shoal(library, order, values, lu);
      const std::string label = fmt::format("{} {}", name(library), lu ? "LU" : "Cholesky");
      const bool right = std::abs(ours.last_pivot / theirs.last_pivot - 1) < 1e-6;
      fmt::print("{:<20} Shoal {:8.2f} ms, direct {:8.2f} ms, {:+.1f}%{}\n", label, ours.milliseconds,
                 theirs.milliseconds, 100 * (ours.milliseconds / theirs.milliseconds - 1),
                 right ? "" : ", but THE FACTORS DIFFER");
      std::fflush(stdout);
      figures.values[label + " ms"] = ours.milliseconds;
      figures.values[label + " direct ms"] = theirs.milliseconds;
      figures.right = figures.right && right;
    };
    compare(large::Library::cusolver, direct.cusolver());
#ifdef SHOAL_HAS_CUSOLVERMP
    compare(large::Library::cusolver_mp, direct.cusolver_mp());
#endif
  }
  return figures;
}

}  // namespace shoal::bench
