// A system's a has both of its triangles.
#include "reference.hpp"

#include <algorithm>
#include <cmath>

#include "eigen/eigen.hpp"

namespace shoal::reference::eigen {
namespace {

// The eigenvalues of a Hermitian matrix that lie below a bound, counted by the signs of the pivots of its
// tridiagonal form. Extended precision has the range for any squares.
class Spectrum {
 public:
  explicit Spectrum(const Matrix& matrix) {
    const Index n = matrix.rows();
    std::vector<Column> a(n, Column(n));
    for (Index e = 0; e < n * n; ++e) a[e / n][e % n] = matrix.values()[e];
    for (Index k = 0; k < n; ++k) {
      Column u(n);
      Real square = 0;
      for (Index i = k + 1; i < n; ++i) square += std::norm(u[i] = a[k][i]);
      diagonal_.push_back(a[k][k].real());
      squares_.push_back(square);
      if (square > 0) reflect(a, std::move(u), k + 1, std::sqrt(square));
    }
  }

  [[nodiscard]] Index below(Real bound) const {
    Index count = 0;
    Real pivot = 1;
    for (std::size_t k = 0; k < diagonal_.size(); ++k) {
      pivot = diagonal_[k] - bound - (k == 0 || squares_[k - 1] == 0 ? 0 : squares_[k - 1] / pivot);
      count += pivot < 0 ? 1 : 0;
    }
    return count;
  }

 private:
  static void reflect(std::vector<Column>& a, Column u, Index top, Real length) {
    const Index n = std::ssize(u);
    const Real head = std::abs(u[top]);
    u[top] += (head == 0 ? Wide(1) : u[top] / head) * length;
    for (Wide& entry : u) entry /= std::sqrt(length * (length + head));
    Column w(n);
    Wide dot = 0;
    for (Index j = top; j < n; ++j) {
      for (Index i = top; i < n; ++i) w[i] += a[j][i] * u[j];
    }
    for (Index i = top; i < n; ++i) dot += std::conj(u[i]) * w[i];
    for (Index i = top; i < n; ++i) w[i] -= u[i] * (dot.real() / 2);
    for (Index j = top; j < n; ++j) {
      for (Index i = top; i < n; ++i) a[j][i] -= u[i] * std::conj(w[j]) + w[i] * std::conj(u[j]);
    }
  }

  std::vector<Real> diagonal_;
  std::vector<Real> squares_;
};

// The least power of two such that each value lies within that many round-offs of the one of its rank.
double values_ratio(Type type, const Matrix& a, const Matrix& w, Real scale) {
  const Spectrum spectrum(a);
  const auto within = [&](Real distance) {
    for (Index k = 0; k < w.rows(); ++k) {
      if (spectrum.below(w(k, 0).real() - distance) > k || spectrum.below(w(k, 0).real() + distance) <= k)
        return false;
    }
    return true;
  };
  for (int exponent = -2; exponent < 20; ++exponent) {
    if (within(power_of_two(exponent) * precision(type).eps() * scale)) return power_of_two(exponent);
  }
  return infinite;
}

class Eigen final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {
        .forms = {"syev vectors triangle=lower,upper", "syev vectors triangle=upper,lower",
                  "syev triangle=lower,upper"},
        .corners = {"syev f64 n=2,3 vectors", "syev f32 n=2 vectors", "syev c64 n=9 vectors algorithm=block"},
        .ranges = {"syev f64 n=1..64 vectors"},
        .large = {"syev f64 n=70 vectors", "syev c128 n=128 vectors", "syev f32 n=128"},
        .stackless = {"syev f64 n=3,8,16,32 vectors"},
        .timed = {"syev f64,f32 n=2,3,4,6,8,12,16,24,32,64 vectors", "syev c128 n=4,16 vectors",
                  "syev f64 n=3,16,128"}};
  }

  // The reduction, and with vectors its reflections and about two sweeps for each value.
  [[nodiscard]] double real_flops(const Problem& problem) const override {
    return std::pow(problem.n(), 3) * (problem[generator::eigen::vectors] ? 9 : 4.0 / 3);
  }

  [[nodiscard]] bool iterates() const override { return true; }

  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    Matrix a = random.matrix(problem.type(), problem.n(), problem.n());
    for (Index j = 0; j < a.rows(); ++j) {
      for (Index i = 0; i <= j; ++i) a(i, j) = i == j ? a(j, j).real() : std::conj(a(j, i));
    }
    return with_any_b(problem, "Hermitian", a, random);
  }

  // No finite matrix fails.
  void zero_columns(const Problem& /*problem*/, System& system, Index first, Index end) const override {
    for (Index j = first; j < end; ++j) {
      system.a.scale_column(j, 0.0);
      system.a.scale_row(j, 0.0);
    }
  }

  void spoil(const Problem& /*problem*/, System& system, Index i, Index j, Value value) const override {
    system.a(i, j) = system.a(j, i) = i == j ? value.real() + value.imag() : value;
  }

  [[nodiscard]] Portion part_of_a(const Problem& problem) const override {
    Portion part = Portion::of(problem[field::triangle]);
    part.hermitian = true;
    return part;
  }

  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    const Type type = problem.type();
    const Index n = problem.n();
    const Matrix& w = verdict["w"];
    const Matrix* v = verdict.find("v");
    if (!all_finite(system.a)) return judge_not_finite(problem, verdict);
    for (Index i = 0; i < n; ++i)
      verdict.expect_entry("w", i, 0,
                           std::isfinite(w(i, 0).real()) && (i == 0 || w(i - 1, 0).real() <= w(i, 0).real()));
    // A subnormal value has fewer digits.
    const Real scale = n * std::max<Real>(norm(system.a), power_of_two(precision(type).normal_exponent));
    if (v == nullptr) return verdict.measure("the values", values_ratio(type, system.a, w, scale));
    Matrix scaled = *v;
    for (Index j = 0; j < n; ++j) scaled.scale_column(j, w(j, 0));
    const Matrix adjoint = applied(Op::adjoint, *v);
    verdict.measure("the residual", product_ratio(type, system.a, scaled, adjoint, scale, verdict.steps));
    verdict.measure("the orthogonality",
                    product_ratio(type, Matrix::diagonal(n, 1), adjoint, *v, n, verdict.steps));
  }
};

}  // namespace

const Reference& instance() {
  static const Eigen eigen;
  return eigen;
}

}  // namespace shoal::reference::eigen
