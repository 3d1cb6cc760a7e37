// getrfBatched and getrsBatched.
#include <stdexcept>

#include <cublas_v2.h>
#include <fmt/format.h>

#include "peer.hpp"

namespace shoal::bench {
namespace {

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

template <class T, class Getrf, class Getrs>
void run_as(cublasHandle_t handle, const Batch& batch, Getrf getrf, Getrs getrs) {
  constexpr cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
  const generator::Problem& problem = batch.problem;
  const int n = static_cast<int>(problem.n);
  const int lda = static_cast<int>(batch.a.ld());
  const int count = static_cast<int>(batch.count);
  T** a = reinterpret_cast<T**>(batch.a.pointers);
  if (problem.factors()) check(getrf(handle, n, a, lda, batch.pivots, batch.info, count));
  if (problem.solves()) {
    int bad_argument = 0;
    check(getrs(handle, ops[static_cast<int>(problem.op)], n, static_cast<int>(problem.nrhs), a, lda,
                batch.pivots, reinterpret_cast<T**>(batch.x.pointers), static_cast<int>(batch.x.ld()),
                &bad_argument, count));
  }
}

class Cublas final : public Peer {
 public:
  Cublas() { check(cublasCreate(&handle_)); }
  ~Cublas() override { cublasDestroy(handle_); }

  [[nodiscard]] std::string release() const override {
    int version = 0;
    check(cublasGetVersion(handle_, &version));
    return fmt::format("cuBLAS {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t /*batch*/) override {
    if (!is_lapack_form(problem)) return {};
    return {{.name = "batched", .run = [this](const Batch& batch) { run(batch); }}};
  }

 private:
  void run(const Batch& batch) const {
    switch (batch.problem.type) {
      case Type::f32: run_as<float>(handle_, batch, cublasSgetrfBatched, cublasSgetrsBatched); break;
      case Type::f64: run_as<double>(handle_, batch, cublasDgetrfBatched, cublasDgetrsBatched); break;
      case Type::c64: run_as<cuComplex>(handle_, batch, cublasCgetrfBatched, cublasCgetrsBatched); break;
      case Type::c128:
        run_as<cuDoubleComplex>(handle_, batch, cublasZgetrfBatched, cublasZgetrsBatched);
        break;
    }
  }

  cublasHandle_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Peer> open_cublas() { return std::make_unique<Cublas>(); }

}  // namespace shoal::bench
