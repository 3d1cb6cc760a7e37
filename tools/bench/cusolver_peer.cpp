// cuSOLVER's batched Cholesky routines, which use the other triangle as their workspace, and its batched
// Jacobi method for eigenvalues.
#include <stdexcept>

#include <cusolverDn.h>
#include <fmt/format.h>

#include "peer.hpp"

namespace shoal::bench {
namespace {

void check_cusolver(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw std::runtime_error(fmt::format("cuSOLVER returned status {}", static_cast<int>(status)));
}

constexpr std::pair<std::string_view, Steps> cholesky_steps[] = {
    {"potrf", {.factors = true}}, {"potrs", {.solves = true}}, {"posv", {.factors = true, .solves = true}}};

cublasFillMode_t triangle_of(const generator::Problem& problem) {
  return problem[generator::field::triangle] == Triangle::lower ? CUBLAS_FILL_MODE_LOWER
                                                                : CUBLAS_FILL_MODE_UPPER;
}

class Cusolver final : public Peer {
 public:
  explicit Cusolver(const Engine& engine) : engine_(engine) {
    check_cusolver(cusolverDnCreate(&handle_));
    check_cusolver(cusolverDnCreateSyevjInfo(&jacobi_));
  }
  ~Cusolver() override {
    cusolverDnDestroySyevjInfo(jacobi_);
    cusolverDnDestroy(handle_);
  }

  [[nodiscard]] std::string release() const override {
    const auto number = [](libraryPropertyType which) {
      int value = 0;
      check_cusolver(cusolverGetProperty(which, &value));
      return value;
    };
    return fmt::format("cuSOLVER {}.{}.{}", number(MAJOR_VERSION), number(MINOR_VERSION),
                       number(PATCH_LEVEL));
  }

  std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t count) override {
    work_.reset();
    constexpr std::pair<std::string_view, decltype(&Cusolver::eigensolvers)> others[] = {
        {"syev", &Cusolver::eigensolvers}};
    if (const auto own = routine_for(problem, others)) return (this->**own)(problem, static_cast<int>(count));
    const std::optional<Steps> steps = routine_for(problem, cholesky_steps);
    // potrsBatched takes only one right-hand side.
    if (!steps || problem[generator::field::nrhs] != 1 || !is_conventional(problem)) return {};
    return {{.name = "batched", .run = [this, both = *steps](const Batch& batch) { run(both, batch); }}};
  }

 private:
  std::vector<Solver> eigensolvers(const generator::Problem& problem, int count) {
    for (const generator::Shape& shape : signature_of(problem).operands) {
      if (shape.layout != Layout{}) return {};
    }
    switch (problem.type()) {
      case Type::f32:
        return {jacobi<float, float>(problem, count, cusolverDnSsyevjBatched_bufferSize,
                                     cusolverDnSsyevjBatched)};
      case Type::f64:
        return {jacobi<double, double>(problem, count, cusolverDnDsyevjBatched_bufferSize,
                                       cusolverDnDsyevjBatched)};
      case Type::c64:
        return {jacobi<cuComplex, float>(problem, count, cusolverDnCheevjBatched_bufferSize,
                                         cusolverDnCheevjBatched)};
      case Type::c128: break;
    }
    return {jacobi<cuDoubleComplex, double>(problem, count, cusolverDnZheevjBatched_bufferSize,
                                            cusolverDnZheevjBatched)};
  }

  template <class T, class Real>
  Solver jacobi(const generator::Problem& problem, int count, auto work_size, auto syevj) {
    const bool vectors = option<bool>(problem, "vectors");
    const cusolverEigMode_t mode = vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    const cublasFillMode_t triangle = triangle_of(problem);
    const int n = static_cast<int>(problem.n());
    int size = 0;
    check_cusolver(work_size(handle_, mode, triangle, n, nullptr, n, nullptr, &size, jacobi_, count));
    T* const work = reinterpret_cast<T*>(work_.emplace(engine_, size * sizeof(T) / sizeof(float)).data());
    return {.name = "Jacobi", .run = [=, this](const Batch& batch) {
              check_cusolver(
                  syevj(handle_, mode, triangle, n, reinterpret_cast<T*>(batch[vectors ? "v" : "a"].data), n,
                        reinterpret_cast<Real*>(batch["w"].data), work, size, batch.info, jacobi_, count));
            }};
  }

  void run(Steps steps, const Batch& batch) const {
    switch (batch.problem.type()) {
      case Type::f32: return run_as<float>(steps, batch, cusolverDnSpotrfBatched, cusolverDnSpotrsBatched);
      case Type::f64: return run_as<double>(steps, batch, cusolverDnDpotrfBatched, cusolverDnDpotrsBatched);
      case Type::c64:
        return run_as<cuComplex>(steps, batch, cusolverDnCpotrfBatched, cusolverDnCpotrsBatched);
      case Type::c128:
        return run_as<cuDoubleComplex>(steps, batch, cusolverDnZpotrfBatched, cusolverDnZpotrsBatched);
    }
  }

  template <class T>
  void run_as(Steps steps, const Batch& batch, auto potrf, auto potrs) const {
    const generator::Problem& problem = batch.problem;
    const cublasFillMode_t triangle = triangle_of(problem);
    const int n = static_cast<int>(problem.n());
    const int lda = static_cast<int>(batch["a"].ld());
    const int count = static_cast<int>(batch.count);
    T** a = reinterpret_cast<T**>(batch["a"].pointers);
    if (steps.factors) check_cusolver(potrf(handle_, triangle, n, a, lda, batch.info, count));
    if (!steps.solves) return;
    // Its info is one number, on the device.
    check_cusolver(potrs(handle_, triangle, n, 1, a, lda, reinterpret_cast<T**>(batch["x"].pointers),
                         static_cast<int>(batch["x"].ld()), batch.info, count));
  }

  const Engine& engine_;
  cusolverDnHandle_t handle_ = nullptr;
  syevjInfo_t jacobi_ = nullptr;
  std::optional<Buffer<float>> work_;
};

}  // namespace

std::unique_ptr<Peer> open_cusolver(const Engine& engine) { return std::make_unique<Cusolver>(engine); }

}  // namespace shoal::bench
