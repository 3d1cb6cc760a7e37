#include "worst_ratio.hpp"

#include <utility>

#include "system_errors.hpp"

namespace shoal::bench {
namespace {

std::int64_t samples_of(const Batch& batch) {
  constexpr std::int64_t steps_a_batch = 1 << 19;
  const generator::Problem& problem = batch.problem;
  const std::int64_t entries = batch.a.rows * batch.a.columns;
  const std::int64_t columns = std::max(problem.writes_factors() ? problem.n : 1, batch.x.columns);
  std::int64_t steps = entries * host::groups_of(entries, columns) + batch.x.rows * batch.x.columns;
  if (problem.rcond || problem.result() == generator::Result::determinant) steps += entries * problem.n;
  return std::clamp<std::int64_t>(steps_a_batch / steps, 2, 32);
}

host::Matrix matrix_of(const Batch& batch, std::int64_t k) {
  switch (batch.problem.family()) {
    case generator::Family::triangle: return host::triangle_of(batch.a.read(k), batch.problem);
    case generator::Family::cholesky: return host::hermitian_of(batch.original.read(k), batch.problem);
    default: return batch.original.read(k);
  }
}

host::Matrix equilibrated(host::Matrix a, std::int64_t n) {
  for (const auto& [along, across] : {std::pair<std::int64_t, std::int64_t>{n, 1}, {1, n}}) {
    for (std::int64_t line = 0; line < n; ++line) {
      double largest = 0;
      for (std::int64_t e = 0; e < n; ++e)
        largest = std::max(largest, std::abs(a[line * across + e * along]));
      for (std::int64_t e = 0; e < n; ++e) a[line * across + e * along] /= largest;
    }
  }
  return a;
}

// Below eps the factors themselves are too rough to tell one rcond from another.
double rcond_ratio(const Batch& batch, std::int64_t k, const host::Matrix& a, double eps) {
  const std::int64_t n = batch.problem.n;
  const double expected =
      1 / host::reference_for(batch.problem.equilibrate ? equilibrated(a, n) : a, n).condition;
  return ratio_limit * std::abs(std::log10((batch.real.read(k).front().real() + eps) / (expected + eps)));
}

}  // namespace

double worst_ratio(const Batch& batch, Promise promise) {
  const generator::Problem& problem = batch.problem;
  const double eps = generator::real_bytes(problem.type) == sizeof(float) ? 0x1p-24 : 0x1p-53;
  const std::int64_t samples = samples_of(batch);
  double worst = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t k = (batch.count - 1) * sample / (samples - 1);
    const host::Matrix a = matrix_of(batch, k);
    if (problem.writes_factors()) worst = host::worse(worst, host::factor_error(batch, k, a, promise) / eps);
    if (problem.result() != generator::Result::factors)
      worst = host::worse(worst, host::result_error(batch, k, a, promise) / eps);
    if (problem.rcond) worst = host::worse(worst, rcond_ratio(batch, k, a, eps));
  }
  return worst;
}

}  // namespace shoal::bench
