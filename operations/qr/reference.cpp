#include "reference.hpp"

#include <algorithm>
#include <cmath>

namespace shoal::reference::qr {
namespace {

// Column j of the matrix, conjugated, times a column, from row `first` on.
Wide dot(const Matrix& matrix, Index j, const Column& column, Index first) {
  Wide sum = 0;
  for (Index i = first; i < matrix.rows(); ++i) sum += Wide(std::conj(matrix(i, j))) * column[i];
  return sum;
}

Real length(const Column& column, Index first) {
  Real squares = 0;
  for (Index i = first; i < std::ssize(column); ++i) squares += std::norm(column[i]);
  return std::sqrt(squares);
}

// R's diagonal is real, and has the sign that larfg gives it, which puts tau's real part at 1 or above. A
// column with nothing to eliminate has a tau of 0.
void judge_conventions(Type type, const Matrix& a, Verdict& verdict) {
  const Matrix below = only({.diagonal = false, .above = false}, a);
  bool untouched = true;  // by the reflectors so far
  for (Index j = 0; j < verdict["tau"].rows(); ++j) {
    verdict.expect_entry("a", j, j, verdict["a"](j, j).imag() == 0);
    const Value tau = verdict["tau"](j, 0);
    const bool needless = (untouched && column_norm(below, j) == 0 && a(j, j).imag() == 0) ||
                          (j + 1 == a.rows() && !generator::is_complex(type));
    verdict.expect_entry("tau", j, 0,
                         tau == 0.0 || (!needless && tau.real() >= 1 - 4 * precision(type).eps()));
    untouched = untouched && tau == 0.0;
  }
}

// norm(Q' A - R) / (m norm(A) eps), and how far each reflector is from unitary.
void judge_factors(Type type, const Matrix& a, Verdict& verdict) {
  const Matrix& factors = verdict["a"];
  const Matrix& tau = verdict["tau"];
  if (!all_finite(factors)) return verdict.reject("the factors are not finite");
  if (verdict.strict) judge_conventions(type, a, verdict);
  const Index m = a.rows();
  const Matrix vectors =
      with_diagonal(only(Portion::of(Triangle::lower), leading(factors, m, tau.rows())), 1);
  const Matrix r = only(Portion::of(Triangle::upper), factors);
  const Real scale = m * norm(a);
  for (const ColumnGroup& group : groups_of(a.columns(), a, verdict.steps)) {
    Column rest = group.sum(a);
    for (Index p = 0; p < tau.rows(); ++p) {
      const Wide factor = Wide(std::conj(tau(p, 0))) * dot(vectors, p, rest, p);
      for (Index i = p; i < m; ++i) rest[i] -= Wide(vectors(i, p)) * factor;
    }
    const Column right = group.sum(r);
    for (Index i = 0; i < m; ++i) rest[i] -= right[i];
    verdict.measure("Q and R", in_round_offs(type, norm(rest), scale * group.growth(a.columns())));
  }
  for (const ColumnGroup& one : groups_of(tau.rows(), a, unlimited)) {
    const Wide scalar = tau(one.first, 0);
    const Real squares = dot(vectors, one.first, one.sum(vectors), 0).real();
    verdict.measure("a reflector",
                    in_round_offs(type, std::abs(std::norm(scalar) * squares - 2 * scalar.real()), m));
  }
}

// Without Q, R is right if R' R = A' A. Each column is brought to the same size first, to keep that in range.
double gram_ratio(Type type, Matrix a, Matrix r, Index steps) {
  for (Index j = 0; j < a.columns(); ++j) {
    const Real size = column_norm(a, j);
    if (size == 0) continue;
    const int exponent = -std::ilogb(size);
    for (const int half : {exponent / 2, exponent - exponent / 2}) {
      a.scale_column(j, power_of_two(half));
      r.scale_column(j, power_of_two(half));
    }
  }
  if (!all_finite(r)) return infinite;
  const Matrix adjoint_of_a = applied(Op::adjoint, a);
  const Matrix adjoint_of_r = applied(Op::adjoint, r);
  const Real scale = a.rows() * norm(a) * norm(adjoint_of_a);
  double worst = 0;
  for (const ColumnGroup& group : groups_of(a.columns(), a, steps)) {
    Column rest = less_product(Column(a.columns()), adjoint_of_a, group.sum(a));
    for (Wide& entry : rest) entry = -entry;
    rest = less_product(rest, adjoint_of_r, group.sum(r));
    worst = worse(worst, in_round_offs(type, norm(rest), scale * group.growth(a.columns())));
  }
  return worst;
}

// LAPACK's two ratios: norm(A - Q R) / (m norm(A) eps) and norm(I - Q' Q) / (m eps).
void judge_explicit(Type type, const Matrix& a, Verdict& verdict) {
  const Matrix& r = verdict["r"];
  for (Index j = 0; j < r.columns(); ++j) {
    for (Index i = j; i < r.rows(); ++i)
      verdict.expect_entry("r", i, j, r(i, j) == (i == j ? r(i, j).real() : 0));
  }
  const Matrix* q = verdict.find("q");
  if (q == nullptr) return verdict.measure("R", gram_ratio(type, a, r, verdict.steps));
  verdict.measure("Q and R", product_ratio(type, a, *q, r, a.rows() * norm(a), verdict.steps));
  verdict.measure("Q", product_ratio(type, Matrix::diagonal(q->columns(), 1), applied(Op::adjoint, *q), *q,
                                     a.rows(), verdict.steps));
}

// Unless b is in A's range, the ratio is qrt17's, norm(A' (b - A x)) / (m norm(A) norm(b) eps), which suits
// only a well-conditioned A. The rows of x past the solution have the residual's 2-norm.
void judge_least_squares(Type type, const System& system, Verdict& verdict) {
  const Matrix& a = system.a;
  const Matrix& x = verdict["x"];
  if (!all_finite(x)) return verdict.reject("x is not finite");
  const Index m = a.rows();
  const Matrix solution = leading(x, a.columns(), x.columns());
  const Real norm_a = norm(a);
  if (norm_a == 0 && !all_zero(solution)) return verdict.reject("a is zero, and x is not");
  if (norm_a == 0 && m == a.columns()) return;
  for (const ColumnGroup& group : groups_of(x.columns(), a, verdict.steps)) {
    const Column residual = less_product(group.sum(system.b), a, group.sum(solution));
    const Real of_b = group.size(system.b);
    const Real of_ax = norm_a * group.size(solution);
    if (system.consistent && norm_a != 0) {
      verdict.measure("the solution", in_round_offs(type, norm(residual), m * of_ax));
    } else {
      for (Index j = 0; j < a.columns(); ++j)
        verdict.measure("the residual's angle",
                        in_round_offs(type, modulus(dot(a, j, residual, 0)), m * norm_a * of_b));
    }
    if (!verdict.strict) continue;
    const Real error = std::abs(length(group.sum(x), a.columns()) - length(residual, 0));
    verdict.measure("the residual's norm", in_round_offs(type, error, m * (of_b + of_ax)));
  }
}

class Qr final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {
        .forms = {"gels", "geqrf", "gels keep_factors", "qr mode=thin,full", "qr mode=full,r,thin"},
        .corners = {"gels f64 m=8 n=4", "gels f32 m=5 n=3 a=shared", "geqrf c128 m=6 n=11",
                    "qr f32 m=19 n=13 mode=full"},
        .ranges = {"gels f64 m=16,32,64 n=4,8,16", "geqrf f32,c128 m=33,64,100,128 n=1,8,32",
                   "qr f64 m=4,16,40 n=4,16,32 mode=thin,full"},
        .high_corners = {"gels f64 m=45 n=35 nrhs=2", "gels f64 m=128 n=32",
                         "gels c64 m=200 n=37 keep_factors", "geqrf f32 m=50 n=70"},
        .large = {"gels f32 m=140 n=9", "gels f64 m=300 n=150 nrhs=70", "gels f64 m=512 n=1,32",
                  "gels c128 n=128,512", "gels f64 m=300 n=200", "qr c128 m=512 n=300 mode=full",
                  "qr f32 m=200 n=512", "geqrf f64 m=100 n=512"},
        .stackless = {"gels f64 m=8 n=4", "gels f64 m=64 n=16", "gels c128 m=96 n=10", "qr f64 m=8,64 n=8"},
        .timed = {"gels f32,f64,c128 m=8 n=4", "gels f64 m=32,64 n=8,16", "gels f64 m=128 n=32",
                  "geqrf f64 m=32,128 n=16", "qr f64 n=3,8,16,32,64", "qr f64 m=64 n=16 mode=thin,full",
                  "qr f64 m=8 n=16"}};
  }

  [[nodiscard]] double real_flops(const Problem& problem) const override {
    const auto m = static_cast<double>(problem[field::m]);
    const auto n = static_cast<double>(problem.n());
    const auto columns = static_cast<double>(problem.has(field::b) ? problem[field::nrhs] : 0);
    const double k = std::min(m, n);
    const generator::Signature signature = signature_of(problem);
    const generator::Shape* q = signature.find("q");
    const double of_q =
        q == nullptr ? 0 : 2 * k * (k * (m - k / 3) + (static_cast<double>(q->columns) - k) * (2 * m - k));
    return 2 * k * k * (std::max(m, n) - k / 3) + of_q + columns * n * (4 * m - n);
  }

  // Its singular values lie between 1/2 and 3/2.
  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    const Index m = problem[field::m];
    Matrix a = random.matrix(problem.type(), m, problem.n()) * (0.25 / std::sqrt(std::max(m, problem.n())));
    for (Index j = 0; j < std::min(m, problem.n()); ++j) a(j, j) += random.unit(problem.type());
    return with_any_b(problem, "well conditioned", random.shuffled_rows(a), random);
  }

  // As in LAPACK, a matrix of zeros has the solution 0.
  void zero_columns(const Problem& problem, System& system, Index first, Index end) const override {
    Reference::zero_columns(problem, system, first, end);
    if (!problem.has(field::b) || all_zero(system.a)) system.info = 0;
  }

  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    if (!all_finite(system.a)) return;
    if (verdict.find("a") != nullptr) judge_factors(problem.type(), system.a, verdict);
    if (verdict.find("r") != nullptr) judge_explicit(problem.type(), system.a, verdict);
    if (verdict.find("x") != nullptr && system.info == 0 && all_finite(system.b))
      judge_least_squares(problem.type(), system, verdict);
  }
};

}  // namespace

const Reference& instance() {
  static const Qr qr;
  return qr;
}

}  // namespace shoal::reference::qr
