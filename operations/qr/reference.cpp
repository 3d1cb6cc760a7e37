#include "reference.hpp"

#include <algorithm>
#include <cmath>

#include "qr/qr.hpp"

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
  for (Index j = 0; j < a.columns(); ++j) {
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
  const Matrix vectors = with_diagonal(only(Portion::of(Triangle::lower), factors), 1);
  const Matrix r = only(Portion::of(Triangle::upper), factors);
  const Real scale = m * norm(a);
  for (const ColumnGroup& group : groups_of(a.columns(), a, verdict.steps)) {
    Column rest = group.sum(a);
    for (Index p = 0; p < a.columns(); ++p) {
      const Wide factor = Wide(std::conj(tau(p, 0))) * dot(vectors, p, rest, p);
      for (Index i = p; i < m; ++i) rest[i] -= Wide(vectors(i, p)) * factor;
    }
    const Column right = group.sum(r);
    for (Index i = 0; i < m; ++i) rest[i] -= right[i];
    verdict.measure("Q and R", in_round_offs(type, norm(rest), scale * group.growth(a.columns())));
  }
  for (const ColumnGroup& one : groups_of(a.columns(), a, unlimited)) {
    const Wide scalar = tau(one.first, 0);
    const Real squares = dot(vectors, one.first, one.sum(vectors), 0).real();
    verdict.measure("a reflector",
                    in_round_offs(type, std::abs(std::norm(scalar) * squares - 2 * scalar.real()), m));
  }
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
    return {.forms = {"gels", "geqrf", "gels keep_factors"},
            .corners = {"gels f64 m=8 n=4", "gels f32 m=5 n=3 a=shared"},
            .ranges = {"gels f64 m=16,32,64 n=4,8,16", "geqrf f32,c128 m=33,64,100,128 n=1,8,32"},
            .large = {"gels f32 m=140 n=9", "gels f64 m=300 n=150 nrhs=70", "gels f64 m=512 n=1,32",
                      "gels c128 n=128,512", "gels f64 m=300 n=200"},
            .stackless = {"gels f64 m=8 n=4", "gels f64 m=64 n=16", "gels c128 m=96 n=10"},
            .timed = {"gels f32,f64,c128 m=8 n=4", "gels f64 m=32,64 n=8,16", "gels f64 m=128 n=32",
                      "geqrf f64 m=32,128 n=16"}};
  }

  [[nodiscard]] double real_flops(const Problem& problem) const override {
    const auto m = static_cast<double>(problem[field::m]);
    const auto n = static_cast<double>(problem.n());
    const auto columns = static_cast<double>(problem.has(field::b) ? problem[field::nrhs] : 0);
    return 2 * n * n * (m - n / 3) + columns * n * (4 * m - n);
  }

  // Its singular values lie between 1/2 and 3/2.
  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    const Index m = problem[field::m];
    Matrix a = random.matrix(problem.type(), m, problem.n()) * (0.25 / std::sqrt(m));
    for (Index j = 0; j < problem.n(); ++j) a(j, j) += random.unit(problem.type());
    return with_any_b(problem, "well conditioned", random.shuffled_rows(a), random);
  }

  // As in LAPACK, a matrix of zeros has the solution 0.
  void zero_columns(const Problem& problem, System& system, Index first, Index end) const override {
    Reference::zero_columns(problem, system, first, end);
    if (&problem.operation() == &generator::qr::geqrf || all_zero(system.a)) system.info = 0;
  }

  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    if (!all_finite(system.a)) return;
    if (verdict.find("a") != nullptr) judge_factors(problem.type(), system.a, verdict);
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
