#include "residual.hpp"

#include <doctest/doctest.h>

namespace shoal::test {
namespace {

template <class T>
using Pair = std::array<T, 2>;

/// For a system of order 1 with two right-hand sides.
template <class T>
double ratio(T a, Pair<T> b, Pair<T> x) {
  std::array<command::ChunkOperand<T>, 3> operands;
  for (auto& operand : operands) operand.reset(Layout::row_major(), 1, 1, 2);
  operands[0](0, 0, 0) = a;
  std::ranges::copy(b, operands[1].values().begin());
  std::ranges::copy(x, operands[2].values().begin());
  return command::residual_ratio(operands[0], operands[1], operands[2], 0, 1, 2);
}

TEST_CASE("residual: norms are 1-norms") {
  command::ChunkOperand<double> a;
  command::ChunkOperand<double> b;
  command::ChunkOperand<double> x;
  for (auto* operand : {&a, &b, &x}) operand->reset(Layout::row_major(), 1, 2, 2);
  std::ranges::copy(std::array{1, -2, 3, 4}, a.values().begin());
  x(0, 0, 0) = 1;
  x(0, 1, 0) = -1;
  // A x = (3, -1), and b = 0.
  CHECK(command::residual_ratio(a, b, x, 0, 2, 1) == doctest::Approx(4 / (6 * 2 * 0x1p-53)));
}

TEST_CASE_TEMPLATE("residual: the ratio is the worst column's, at any scale", T, float, double,
                   std::complex<float>, std::complex<double>) {
  using Limits = std::numeric_limits<command::RealOf<T>>;
  const T one = 1;
  const T off = 1 + 4 * Limits::epsilon();
  for (const int exponent : {0, Limits::max_exponent - 1, Limits::min_exponent}) {
    const T scale = std::ldexp(std::real(one), exponent);
    CHECK(ratio<T>(scale, {scale, scale * off}, {one, one}) == 8);
    CHECK(ratio<T>(one, {scale * off, scale}, {scale, scale}) == 8);
  }
  CHECK(ratio<T>(Limits::max(), {0, 0}, {Limits::max(), Limits::max()}) ==
        doctest::Approx(2 / Limits::epsilon()));
}

TEST_CASE_TEMPLATE("residual: a NaN or an infinity anywhere gives NaN", T, float, std::complex<double>) {
  using Limits = std::numeric_limits<command::RealOf<T>>;
  for (const T bad : {T(Limits::quiet_NaN()), T(Limits::infinity())}) {
    CHECK(std::isnan(ratio<T>(bad, {0, 0}, {0, 0})));
    CHECK(std::isnan(ratio<T>(1, {bad, 1}, {1, 1})));
    CHECK(std::isnan(ratio<T>(0, {1, 1}, {1, bad})));
  }
}

TEST_CASE("residual: x = 0 is right for b = 0 only") {
  CHECK(ratio<double>(2, {0, 0}, {0, 0}) == 0);
  CHECK(ratio<double>(1e300, {1e-300, 0}, {0, 0}) == std::numeric_limits<double>::max());
}

}  // namespace
}  // namespace shoal::test
