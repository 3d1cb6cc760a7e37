// A system's a is stored whole, and only its triangle counts.
#include "reference.hpp"

#include "triangular/triangular.hpp"

namespace shoal::reference::triangular {
namespace {

namespace own = generator::triangular;

bool has_unit_diagonal(const Problem& problem) { return problem[own::diagonal] == Diagonal::unit; }

class Triangular final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {
        .forms =
            {"trsm side=left,right triangle=lower,upper op=none,transpose,adjoint diagonal=non-unit,unit"},
        .corners = {"trsm f64 n=3,12,40", "trsm f64 n=5 a=shared",
                    "trsm f32 n=20 triangle=upper algorithm=block"},
        .ranges = {"trsm f64 n=1..66"},
        .high_corners = {"trsm f64 n=43 triangle=upper a=row-major", "trsm c64 n=70 op=adjoint nrhs=2",
                         "trsm f32 n=50 a=interleaved b=interleaved"},
        .large = {"trsm f32,c128 n=200,512 nrhs=1,9 triangle=lower,upper"},
        .timed = {"trsm f64 n=3,8,16,32,64,128,512", "trsm f64 n=32 nrhs=32 side=left,right",
                  "trsm f64 n=16 triangle=upper op=none,transpose"}};
  }

  [[nodiscard]] double real_flops(const Problem& problem) const override {
    return static_cast<double>(problem.n() * problem.n() * problem[field::nrhs]);
  }

  // A random triangle is so ill-conditioned that its solution overflows.
  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    const Index n = problem.n();
    Matrix a = random.matrix(problem.type(), n, n) * (0.5 / static_cast<double>(n));
    for (Index j = 0; j < n; ++j) a(j, j) = random.unit(problem.type()) * (1.5 + random.real() / 2);
    return with_any_b(problem, "dominant", a, random);
  }

  void zero_columns(const Problem& problem, System& system, Index first, Index end) const override {
    Reference::zero_columns(problem, system, first, end);
    if (has_unit_diagonal(problem)) system.info = 0;
  }

  [[nodiscard]] Portion part_of_a(const Problem& problem) const override {
    Portion part = Portion::of(problem[field::triangle]);
    part.diagonal = !has_unit_diagonal(problem);
    return part;
  }

  // X op(A) = alpha B is judged as its transpose.
  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    const Matrix& x = verdict["x"];
    const Value alpha = system.alpha.value_or(1);
    if (alpha == 0.0) return verdict.compare("x", Matrix(x.rows(), x.columns()));
    const Matrix a = only(part_of_a(problem), system.a);
    if (system.info != 0 || !all_finite(a) || !all_finite(system.b)) return;
    const Op side = problem[own::side] == Side::right ? Op::transpose : Op::none;
    const Matrix used = applied(problem[field::op], has_unit_diagonal(problem) ? with_diagonal(a, 1) : a);
    verdict.measure("the solution", solve_ratio(problem.type(), applied(side, used), applied(side, x),
                                                applied(side, system.b) * alpha, verdict.steps));
  }
};

}  // namespace

const Reference& instance() {
  static const Triangular triangular;
  return triangular;
}

}  // namespace shoal::reference::triangular
