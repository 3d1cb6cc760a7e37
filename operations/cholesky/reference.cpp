// A system's a has both of its triangles, and potrs is given its factor.
#include "reference.hpp"

#include <algorithm>
#include <cmath>

#include "cholesky/cholesky.hpp"

namespace shoal::reference::cholesky {
namespace {

bool reads_factor(const Problem& problem) { return &problem.operation() == &generator::cholesky::potrs; }

// Between the triangle that is stored and L.
Matrix oriented(const Problem& problem, const Matrix& matrix) {
  return applied(problem[field::triangle] == Triangle::lower ? Op::none : Op::adjoint, matrix);
}

// In double precision. The upper triangle stays as it was.
Matrix lower_factor(Matrix a) {
  const Index n = a.rows();
  for (Index k = 0; k < n; ++k) {
    const double root = std::sqrt(a(k, k).real());
    a(k, k) = root;
    for (Index i = k + 1; i < n; ++i) a(i, k) /= root;
    for (Index j = k + 1; j < n; ++j) {
      for (Index i = j; i < n; ++i) a(i, j) -= a(i, k) * std::conj(a(j, k));
    }
  }
  return a;
}

// norm(L L' - A) / (n norm(A) eps), of the leading block that was positive definite.
void judge_factor(const Problem& problem, const System& system, Verdict& verdict) {
  const Index n = system.info == 0 ? problem.n() : system.info - 1;
  const Matrix l = only(Portion::of(Triangle::lower), oriented(problem, leading(verdict["a"], n, n)));
  for (Index i = 0; verdict.strict && i < n; ++i)
    verdict.expect_entry("a", i, i, l(i, i).real() > 0 && l(i, i).imag() == 0);
  const Matrix a = leading(system.a, n, n);
  verdict.measure("the factor",
                  product_ratio(problem.type(), a, l, applied(Op::adjoint, l), n * norm(a), verdict.steps));
}

class Cholesky final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {
        .forms = {"posv triangle=lower,upper", "potrs triangle=lower,upper", "potrf triangle=lower,upper",
                  "posv keep_factors triangle=lower,upper", "potrf zeros triangle=lower,upper",
                  "posv keep_factors zeros"},
        .corners = {"posv c64 n=9 algorithm=block", "posv f64 n=2 keep_factors",
                    "posv f32 n=5 nrhs=3 a=shared"},
        .ranges = {"posv f64 n=1..33,48,64"},
        .high_corners = {"posv f64 n=35 nrhs=2", "potrf f64 n=40 triangle=upper", "posv f64 n=128",
                         "posv f64 n=70 nrhs=4 a=row-major keep_factors", "posv f64 n=100 algorithm=block",
                         "posv f32 n=67 nrhs=2 triangle=upper keep_factors", "potrf c128 n=49 a=row-major"},
        .large = {"posv f64 n=70", "posv c128 n=128,512", "posv f64 n=200 nrhs=70 a=shared",
                  "posv f64 n=300"},
        .stackless = {"posv f64 n=3,12,32"},
        .timed = {"posv f64 n=3,8,16,32,64,128", "posv f32,c128 n=12", "posv f64 n=32 triangle=upper",
                  "potrf f64 n=16,64", "potrs f64 n=16,64"}};
  }

  [[nodiscard]] double real_flops(const Problem& problem) const override {
    const auto n = static_cast<double>(problem.n());
    const auto columns = static_cast<double>(problem.has(field::b) ? problem[field::nrhs] : 0);
    return n * n * ((reads_factor(problem) ? 0 : n / 3) + 2 * columns);
  }

  // The eigenvalues of the random part lie within 1.7 sqrt(n) of zero.
  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    const Index n = problem.n();
    const double shift = 2 * std::sqrt(n) + 2;
    Matrix a = random.matrix(problem.type(), n, n);
    for (Index j = 0; j < n; ++j) {
      a(j, j) = a(j, j).real() + shift;
      for (Index i = 0; i < j; ++i) a(i, j) = std::conj(a(j, i));
    }
    return with_any_b(problem, "positive definite", a * (1 / shift), random);
  }

  void zero_columns(const Problem& problem, System& system, Index first, Index end) const override {
    Reference::zero_columns(problem, system, first, end);
    for (Index i = first; i < end; ++i) system.a.scale_row(i, 0.0);
  }

  // Here it does set info. An infinite pivot is positive, and the imaginary part of any is ignored.
  void spoil(const Problem& /*problem*/, System& system, Index i, Index j, Value value) const override {
    system.a(i, j) = value;
    system.a(j, i) = i == j ? std::nan("") : std::conj(value);
    system.info = static_cast<std::int32_t>(std::max(i, j) + 1);
  }

  [[nodiscard]] Operands stored(const Problem& problem, const System& system) const override {
    Operands operands = Reference::stored(problem, system);
    if (reads_factor(problem))
      operands["a"] = rounded(problem.type(), oriented(problem, lower_factor(system.a)));
    return operands;
  }

  [[nodiscard]] Portion part_of_a(const Problem& problem) const override {
    Portion part = Portion::of(problem[field::triangle]);
    part.hermitian = true;
    return part;
  }

  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    if (verdict.find("a") != nullptr) judge_factor(problem, system, verdict);
    judge_solution(problem.type(), system, verdict);
  }
};

}  // namespace

const Reference& instance() {
  static const Cholesky cholesky;
  return cholesky;
}

}  // namespace shoal::reference::cholesky
