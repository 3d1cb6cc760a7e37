#include "lapack.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

#include "problem/problem.hpp"

namespace shoal::test::lapack {

namespace {

template <class T>
T narrowed(Value value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real());
  } else {
    return T(value);
  }
}

template <class T, class Routine>
Factors factor(const Matrix& a, Routine routine) {
  const auto n = static_cast<lapack_int>(a.rows());
  std::vector<T> values(a.values().size());
  std::ranges::transform(a.values(), values.begin(), narrowed<T>);
  Factors factors{.lu = Matrix(n, n), .pivots = std::vector<std::int32_t>(n)};
  factors.info = routine(LAPACK_COL_MAJOR, n, n, values.data(), n, factors.pivots.data());
  std::ranges::copy(values, factors.lu.values().begin());
  return factors;
}

template <class T, class Routine>
Matrix generate(lapack_int n, const Shape& shape, Random& random, Routine routine) {
  // latms takes four 12-bit numbers as its seed, the last of them odd.
  std::array<lapack_int, 4> seed{};
  for (lapack_int& part : seed) part = static_cast<lapack_int>(2 * random.below(2048) + 1);
  const auto m = static_cast<lapack_int>(n + shape.extra_rows);
  Matrix matrix(m, n);
  std::vector<double> singular_values(n);
  std::vector<T> values(matrix.values().size());
  std::vector<T> work(3 * std::max(m, n));
  const lapack_int info = routine(
      LAPACK_COL_MAJOR, m, n, 'S', seed.data(), shape.positive_definite ? 'P' : 'N', singular_values.data(),
      static_cast<lapack_int>(shape.spectrum), shape.condition, 1.0,
      shape.lower ? std::min<Index>(m - 1, shape.kl.value_or(m)) : 0,
      shape.upper ? std::min<Index>(n - 1, shape.ku.value_or(n)) : 0, 'N', values.data(), m, work.data());
  if (info != 0) throw std::runtime_error("latms gave info " + std::to_string(info));
  std::ranges::copy(values, matrix.values().begin());
  return matrix;
}

}  // namespace

// Tuned libraries replace getrf with code that has no tiny-pivot branch, but keep the reference getrf2.
// The _work forms let NaN through.
Factors getrf(Type type, const Matrix& a) {
  switch (type) {
    case Type::f32: return factor<float>(a, LAPACKE_sgetrf2_work);
    case Type::f64: return factor<double>(a, LAPACKE_dgetrf2_work);
    case Type::c64: return factor<std::complex<float>>(a, LAPACKE_cgetrf2_work);
    case Type::c128: break;
  }
  return factor<Value>(a, LAPACKE_zgetrf2_work);
}

Matrix potrf(Type type, Triangle triangle, const Matrix& a) {
  const auto n = static_cast<lapack_int>(a.rows());
  Matrix factor = a;
  LAPACKE_zpotrf2_work(LAPACK_COL_MAJOR, triangle == Triangle::lower ? 'L' : 'U', n, factor.values().data(),
                       n);
  return rounded(type, std::move(factor));
}

std::int32_t gtsv_info(const Matrix& band) {
  const auto n = static_cast<lapack_int>(band.columns());
  std::array<std::vector<double>, 3> diagonals;
  for (Index j = 0; j < n; ++j) {
    for (Index r = 0; r < 3; ++r) diagonals[r].push_back(band(r, j).real());
  }
  std::vector<double> b(n);
  return LAPACKE_dgtsv_work(LAPACK_COL_MAJOR, n, 1, diagonals[2].data(), diagonals[1].data(),
                            diagonals[0].data() + 1, b.data(), n);
}

Matrix ungqr(const Matrix& factors, const Matrix& tau) {
  const auto m = static_cast<lapack_int>(factors.rows());
  Matrix q(m, m);
  std::ranges::copy(leading(factors, m, tau.rows()).values(), q.values().begin());
  // Room for one column keeps it from blocking, and so from starting a tuned library's threads.
  std::vector<Value> work(m);
  const lapack_int info = LAPACKE_zungqr_work(LAPACK_COL_MAJOR, m, m, static_cast<lapack_int>(tau.rows()),
                                              q.values().data(), m, tau.values().data(), work.data(), m);
  if (info != 0) throw std::runtime_error("ungqr gave info " + std::to_string(info));
  return q;
}

Matrix latms(Type type, Index n, const Shape& shape, Random& random) {
  const auto order = static_cast<lapack_int>(n);
  return rounded(type, generator::is_complex(type)
                           ? generate<Value>(order, shape, random, LAPACKE_zlatms_work)
                           : generate<double>(order, shape, random, LAPACKE_dlatms_work));
}

}  // namespace shoal::test::lapack
