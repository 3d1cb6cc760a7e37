#include "residual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "gpu.hpp"

namespace shoal::bench {
namespace {

using Value = std::complex<double>;
using Matrix = std::vector<Value>;

double worse(double a, double b) {
  return std::isnan(b) ? std::numeric_limits<double>::infinity() : std::max(a, b);
}

double norm(std::span<const Value> matrix, std::int64_t rows) {
  double largest = 0;
  for (; !matrix.empty(); matrix = matrix.subspan(rows)) {
    double sum = 0;
    for (const Value value : matrix.first(rows)) sum += std::abs(value);
    largest = worse(largest, sum);
  }
  return largest;
}

double factor_error(const Batch& batch, std::int64_t k) {
  const std::int64_t n = batch.problem.n;
  Matrix a = batch.original.read(k);
  const double size = norm(a, n);
  const Matrix lu = batch.a.read(k);
  std::vector<std::int32_t> pivots(n);
  check(cudaMemcpy(pivots.data(), batch.pivots + k * n, n * sizeof(std::int32_t), cudaMemcpyDeviceToHost));
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = 0; i < n; ++i) std::swap(a[j * n + i], a.at(j * n + pivots[i] - 1));
    for (std::int64_t p = 0; p <= j; ++p) {
      for (std::int64_t i = p; i < n; ++i) a[j * n + i] -= (i == p ? 1 : lu[p * n + i]) * lu[j * n + p];
    }
  }
  return norm(a, n) / (static_cast<double>(n) * size);
}

double solve_error(const Batch& batch, std::int64_t k) {
  const std::int64_t n = batch.problem.n;
  const Op op = batch.problem.op;
  const Matrix stored = batch.original.read(k);
  Matrix a = stored;
  for (std::int64_t e = 0; e < n * n && op != Op::none; ++e) {
    const Value mirrored = stored[e % n * n + e / n];
    a[e] = op == Op::adjoint ? std::conj(mirrored) : mirrored;
  }
  Matrix r = batch.b.read(k);
  const Matrix x = batch.x.read(k);
  double worst = 0;
  for (std::int64_t c = 0; c < batch.problem.nrhs; ++c) {
    for (std::int64_t e = 0; e < n * n; ++e) r[c * n + e % n] -= a[e] * x[c * n + e / n];
    worst = worse(worst, norm(std::span(r).subspan(c * n, n), n) / norm(std::span(x).subspan(c * n, n), n));
  }
  return worst / norm(a, n);
}

}  // namespace

double worst_ratio(const Batch& batch) {
  constexpr std::int64_t samples = 32;
  const double eps = generator::real_bytes(batch.problem.type) == sizeof(float) ? 0x1p-24 : 0x1p-53;
  double worst = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t k = (batch.count - 1) * sample / (samples - 1);
    worst = worse(worst, batch.problem.solves() ? solve_error(batch, k) : factor_error(batch, k));
  }
  return worst / eps;
}

}  // namespace shoal::bench
