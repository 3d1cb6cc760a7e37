#include "reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "svd/svd.hpp"

namespace shoal::reference::svd {
namespace {

namespace own = generator::svd;

Wide dot(const Column& x, const Column& y, Index rows) {
  Wide sum = 0;
  for (Index i = 0; i < rows; ++i) sum += std::conj(x[i]) * y[i];
  return sum;
}

Real length(const Column& x) { return std::sqrt(dot(x, x, std::ssize(x)).real()); }

// Jacobi's method in extended precision, on A or its adjoint, whichever is tall.
class Truth {
 public:
  explicit Truth(const Matrix& a) : wide_(a.rows() < a.columns()), rows_(std::max(a.rows(), a.columns())) {
    const Matrix tall = applied(wide_ ? Op::adjoint : Op::none, a);
    const Index n = tall.columns();
    columns_.assign(n, Column(rows_ + n));
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < rows_; ++i) columns_[j][i] = tall(i, j);
      columns_[j][rows_ + j] = 1;
    }
    const Real floor = 1e-19L * norm(a);
    for (bool turned = true; std::exchange(turned, false);) {
      for (Index q = 1; q < n; ++q) {
        for (Index p = 0; p < q; ++p) turned |= turn(columns_[p], columns_[q], floor * floor);
      }
    }
    std::ranges::sort(columns_, std::greater<>(), [&](const Column& x) { return dot(x, x, rows_).real(); });
    for (const Column& x : columns_) values.push_back(std::sqrt(dot(x, x, rows_).real()));
  }

  // Of the pseudo-inverse from the first `rank` values.
  [[nodiscard]] Wide inverse_entry(Index i, Index j, Index rank) const {
    Wide sum = 0;
    for (Index k = 0; k < rank; ++k) {
      const Column& x = columns_[k];
      sum +=
          (wide_ ? x[i] * std::conj(x[rows_ + j]) : x[rows_ + i] * std::conj(x[j])) / (values[k] * values[k]);
    }
    return sum;
  }

  // The shortest solution from the first `rank` values. Leaves the residual in b.
  [[nodiscard]] Column solve(Column& b, Index rank) const {
    const Index n = std::ssize(values);
    Column x(wide_ ? rows_ : n);
    for (Index k = 0; k < rank; ++k) {
      const auto left = [&](Index i) { return wide_ ? columns_[k][rows_ + i] : columns_[k][i] / values[k]; };
      Wide part = 0;
      for (Index i = 0; i < std::ssize(b); ++i) part += std::conj(left(i)) * b[i];
      for (Index i = 0; i < std::ssize(b); ++i) b[i] -= left(i) * part;
      for (Index i = 0; i < std::ssize(x); ++i)
        x[i] += (wide_ ? columns_[k][i] / values[k] : columns_[k][rows_ + i]) * (part / values[k]);
    }
    return x;
  }

  // From the last value that counts to the next.
  [[nodiscard]] Real gap(Index rank) const {
    return values[rank - 1] - (rank < std::ssize(values) ? values[rank] : 0);
  }

  std::vector<Real> values;

 private:
  bool turn(Column& x, Column& y, Real floor) const {
    const Real p = dot(x, x, rows_).real();
    const Real q = dot(y, y, rows_).real();
    const Wide g = dot(x, y, rows_);
    if (std::min(p, q) <= floor || std::norm(g) <= 1e-35L * p * q) return false;
    const Real angle = std::atan(2 * std::abs(g) / (q - p)) / 2;
    const Real cosine = std::cos(angle);
    const Wide sine = std::sin(angle) * g / std::abs(g);
    for (std::size_t i = 0; i < x.size(); ++i)
      y[i] = sine * std::exchange(x[i], cosine * x[i] - std::conj(sine) * y[i]) + cosine * y[i];
    return true;
  }

  bool wide_;
  Index rows_;
  std::vector<Column> columns_;  // with those of the rotations under them
};

// Of a real square matrix.
bool has_negative_determinant(const Matrix& matrix) {
  const Index n = matrix.rows();
  std::vector<std::vector<Real>> a(n, std::vector<Real>(n));
  for (Index e = 0; e < n * n; ++e) a[e % n][e / n] = matrix.values()[e].real();
  bool negative = false;
  for (Index k = 0; k < n; ++k) {
    const auto best = std::max_element(a.begin() + k, a.end(), [k](const auto& x, const auto& y) {
      return std::abs(x[k]) < std::abs(y[k]);
    });
    if ((best != a.begin() + k) != ((*best)[k] < 0)) negative = !negative;
    std::iter_swap(best, a.begin() + k);
    for (Index i = k + 1; a[k][k] != 0 && i < n; ++i) {
      for (Index j = n - 1; j >= k; --j) a[i][j] -= a[i][k] / a[k][k] * a[k][j];
    }
  }
  return negative;
}

class Judge {
 public:
  Judge(const Problem& problem, const System& system, Verdict& verdict)
      : problem_(problem), system_(system), a_(system.a), verdict_(verdict) {}

  void gesvd() const {
    const Matrix& s = verdict_["s"];
    const Index k = s.rows();
    for (Index i = 0; i < k; ++i)
      verdict_.expect_entry("s", i, 0, s(i, 0).real() >= (i + 1 < k ? s(i + 1, 0).real() : 0));
    const Matrix* u = verdict_.find("u");
    if (u == nullptr) {
      const Truth truth(a_);
      for (Index i = 0; i < k; ++i) measure("the values", std::abs(s(i, 0).real() - truth.values[i]), scale_);
      return;
    }
    const Matrix& v = verdict_["v"];
    Matrix scaled = leading(*u, u->rows(), k);
    for (Index j = 0; j < k; ++j) scaled.scale_column(j, s(j, 0));
    residual(a_, scaled, applied(Op::adjoint, leading(v, v.rows(), k)));
    orthonormal(*u);
    orthonormal(v);
  }

  // Of the matrices with orthonormal columns or rows, the nearest has the largest trace of U' A.
  void polar() const {
    const Matrix& u = verdict_["u"];
    orthonormal(u);
    const std::vector<Real> values = Truth(a_).values;
    Real trace = std::accumulate(values.begin(), values.end(), Real{0});
    if (problem_[own::rotation]) {
      if (has_negative_determinant(u)) verdict_.reject("u is a reflection");
      if (has_negative_determinant(a_)) trace -= 2 * values.back();
    }
    for (std::size_t e = 0; e < a_.values().size(); ++e)
      trace -= (std::conj(Wide(u.values()[e])) * Wide(a_.values()[e])).real();
    measure("the trace", std::abs(trace), scale_ * static_cast<Real>(values.size()));
    // Then U' A is Hermitian, and the trace alone would miss half of the digits.
    const Matrix adjoint = applied(Op::adjoint, a_);
    const bool tall = a_.rows() >= a_.columns();
    residual(a_, tall ? u : u * adjoint, tall ? adjoint * u : u);
    if (const Matrix* p = verdict_.find("p")) {
      if (*p != applied(Op::adjoint, *p)) verdict_.reject("p is not Hermitian");
      const bool on_right = problem_[own::side] == Side::right;
      residual(a_, on_right ? u : *p, on_right ? *p : u);
    }
  }

  // A value moves the pseudo-inverse by its error over the square of the least.
  void pinv() const {
    const Precision format = precision(problem_.type());
    const Matrix& x = verdict_["x"];
    const Truth truth(a_);
    const auto [fewest, most] = ranks(truth);
    double best = infinite;
    for (Index rank = fewest; rank <= most; ++rank) {
      const Real least = rank == 0 ? 1 : truth.values[rank - 1];
      if (1 / least > format.huge() / 1024) return;
      double worst = 0;
      for (Index e = 0; e < std::ssize(x.values()); ++e) {
        const Real error =
            modulus(Wide(x.values()[e]) - truth.inverse_entry(e % x.rows(), e / x.rows(), rank));
        const Real allowed =
            rank == 0 ? 0 : scale_ / (least * truth.gap(rank)) + power_of_two(format.normal_exponent);
        worst = worse(worst, in_round_offs(problem_.type(), error, allowed));
      }
      best = std::min(best, worst);
    }
    verdict_.measure("the pseudo-inverse", best);
  }

  // By the bound of perturbation theory, in which only the residual meets the square of the condition number.
  void gelss() const {
    const Truth truth(a_);
    const auto [fewest, most] = ranks(truth);
    const auto rank = static_cast<Index>(verdict_["rank"](0, 0).real());
    if (rank < fewest || rank > most) return verdict_.expect_entry("rank", 0, 0, false);
    for (Index j = 0; j < system_.b.columns(); ++j) gelss_column(truth, rank, j);
  }

 private:
  // Any serves that rounding error could give.
  [[nodiscard]] std::pair<Index, Index> ranks(const Truth& truth) const {
    const Precision format = precision(problem_.type());
    const auto given = system_.given.find("cutoff");
    const Real cutoff =
        (given != system_.given.end() ? given->second(0, 0).real() : 2 * size_ * format.eps()) *
        truth.values[0];
    const auto above = [&](Real bound) {
      return std::ranges::count_if(truth.values, [&](Real value) { return value > bound; });
    };
    const Real doubt =
        8 * format.eps() * std::max<Real>(truth.values[0], power_of_two(format.normal_exponent));
    return {above(cutoff + doubt), above(std::max<Real>(0, cutoff - doubt))};
  }

  void gelss_column(const Truth& truth, Index rank, Index j) const {
    const Matrix& x = verdict_["x"];
    Column rest(a_.rows());
    for (Index i = 0; i < a_.rows(); ++i) rest[i] = system_.b(i, j);
    const Real of_b = length(rest);
    if (!std::isfinite(of_b)) {
      for (Index i = 0; i < x.rows(); ++i) verdict_.expect_entry("x", i, j, std::isnan(x(i, j).real()));
      return;
    }
    const Column right = truth.solve(rest, rank);
    const Precision format = precision(problem_.type());
    const Real tiny = power_of_two(format.normal_exponent);
    const Real stirred = rank == 0 ? 0 : scale_ / truth.gap(rank);
    const Real allowed =
        rank == 0 ? 0 : stirred * (length(right) + length(rest) / truth.values[rank - 1]) + tiny;
    if (length(right) + allowed * format.eps() > format.huge() / 1024) return;
    for (Index i = 0; i < x.rows(); ++i) measure("the solution", modulus(Wide(x(i, j)) - right[i]), allowed);
    measure("the residual's norm", std::abs(verdict_["residuals"](j, 0).real() - length(rest)),
            (size_ + stirred) * of_b + tiny);
  }

  void measure(std::string_view subject, Real error, Real scale) const {
    verdict_.measure(subject, in_round_offs(problem_.type(), error, scale));
  }

  void residual(const Matrix& whole, const Matrix& left, const Matrix& right) const {
    verdict_.measure("the residual",
                     product_ratio(problem_.type(), whole, left, right, scale_, verdict_.steps));
  }

  void orthonormal(const Matrix& matrix) const {
    const Matrix q = applied(matrix.rows() < matrix.columns() ? Op::adjoint : Op::none, matrix);
    verdict_.measure("the orthogonality",
                     product_ratio(problem_.type(), Matrix::diagonal(q.columns(), 1), applied(Op::adjoint, q),
                                   q, q.rows(), verdict_.steps));
  }

  const Problem& problem_;
  const System& system_;
  const Matrix& a_;
  Verdict& verdict_;
  double size_ = static_cast<double>(std::max(a_.rows(), a_.columns()));
  // A subnormal value has fewer digits.
  Real scale_ = size_ * std::max<Real>(norm(a_), power_of_two(precision(problem_.type()).normal_exponent));
};

class Svd final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {.forms = {"gesvd vectors=thin,full", "gesvd vectors=full,none", "polar stretch side=right,left",
                      "pinv", "gelss"},
            .corners = {"gesvd f64 n=2,3 m=3 vectors=thin", "gesvd f32,f64 n=2 vectors=thin",
                        "polar f32 n=3 rotation stretch", "polar f64 n=3 stretch side=left",
                        "polar f64 n=11 rotation", "gelss f64 n=3 m=12 a=shared",
                        "polar f64 n=6 rotation algorithm=block",
                        "gesvd c64 n=9 m=5 vectors=full algorithm=block"},
            .ranges = {"gesvd f64 n=1..64 vectors=thin"},
            .large = {"gesvd f64 n=40 m=300 vectors=thin", "gesvd c128 n=128 m=512 vectors=full",
                      "pinv f32 n=512 m=128", "gelss c64 n=128 m=200"},
            .stackless = {"gesvd f64 n=3,6,12,32 vectors=thin", "polar f64 n=3 rotation",
                          "gelss f64 n=3 m=12", "gelss f64 n=16 m=64"},
            .timed = {"gesvd f64,f32 n=2,3,4,6,8,12,16,24,32,64 vectors=thin",
                      "gesvd f64 n=16 m=64 vectors=thin", "gesvd f64 n=32 m=128 vectors=thin",
                      "gesvd c128 n=4,16 vectors=thin", "polar f64,f32 n=3 rotation", "pinv f64 n=3 m=12",
                      "gelss f64 n=3 m=12", "gelss f64 n=16 m=64", "gelss f64 n=32 m=128"}};
  }

  // About six sweeps.
  [[nodiscard]] double real_flops(const Problem& problem) const override {
    const auto [narrow, tall] = std::minmax({problem.n(), problem[field::m]});
    return 24.0 * static_cast<double>(narrow * narrow * (tall + narrow));
  }

  [[nodiscard]] bool iterates() const override { return true; }

  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    return with_any_b(problem, "dense", random.matrix(problem.type(), problem[field::m], problem.n()),
                      random);
  }

  // No finite matrix fails.
  void zero_columns(const Problem& problem, System& system, Index first, Index end) const override {
    Reference::zero_columns(problem, system, first, end);
    system.info = 0;
  }

  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    if (!all_finite(system.a)) return judge_not_finite(problem, verdict);
    const Judge judge(problem, system, verdict);
    if (&problem.operation() == &own::gesvd) return judge.gesvd();
    if (&problem.operation() == &own::polar) return judge.polar();
    if (&problem.operation() == &own::gelss) return judge.gelss();
    judge.pinv();
  }
};

}  // namespace

const Reference& instance() {
  static const Svd svd;
  return svd;
}

}  // namespace shoal::reference::svd
