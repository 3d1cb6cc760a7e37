// A system is a x = b whatever the operation: getrs is given the factors of op(a), so one x is right for all.
#include "reference.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "lu/lu.hpp"

namespace shoal::reference::lu {
namespace {

namespace own = generator::lu;

// In double precision, and then rounded.
Operands factored(const Problem& problem, Matrix a) {
  const Index n = a.rows();
  const auto size = [](Value value) { return std::abs(value.real()) + std::abs(value.imag()); };
  const bool searches = own::exchanges_rows(problem);
  Matrix pivots(n, 1);
  for (Index k = 0; k < n; ++k) {
    Index best = k;
    for (Index i = k + 1; searches && i < n; ++i) best = size(a(i, k)) > size(a(best, k)) ? i : best;
    pivots(k, 0) = static_cast<double>(best + 1);
    a.swap_rows(k, best);
    for (Index i = k + 1; a(k, k) != 0.0 && i < n; ++i) a(i, k) = Value(Wide(a(i, k)) / Wide(a(k, k)));
    for (Index j = k + 1; j < n; ++j) {
      for (Index i = k + 1; i < n; ++i) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return {{"a", rounded(problem.type(), std::move(a))}, {"pivots", std::move(pivots)}};
}

bool getrf_could_write(const Matrix& pivots) {
  for (Index k = 0; k < pivots.rows(); ++k) {
    const auto row = static_cast<Index>(pivots(k, 0).real());
    if (row <= k || row > pivots.rows()) return false;
  }
  return true;
}

// What elimination in extended precision finds of a matrix that is finite and not singular.
struct Truth {
  // Gauss-Jordan elimination in place. It leaves the inverse with its columns in another order.
  explicit Truth(const Matrix& a) {
    const Index n = a.rows();
    std::vector<Column> rows(n, Column(n));
    for (Index e = 0; e < n * n; ++e) rows[e % n][e / n] = a.values()[e];
    for (Index k = 0; k < n; ++k) {
      const auto best = std::ranges::max_element(rows.begin() + k, rows.end(), {},
                                                 [k](const Column& row) { return modulus(row[k]); });
      if (best != rows.begin() + k) sign = -sign;
      std::iter_swap(best, rows.begin() + k);
      const Wide pivot = std::exchange(rows[k][k], 1);
      sign *= pivot / modulus(pivot);
      logarithm += std::log(modulus(pivot));
      for (Wide& value : rows[k]) value /= pivot;
      for (Index i = 0; i < n; ++i) {
        if (i == k || rows[i][k] == Wide(0)) continue;
        const Wide factor = std::exchange(rows[i][k], 0);
        for (Index j = 0; j < n; ++j) rows[i][j] -= factor * rows[k][j];
      }
    }
    std::vector<Real> scales(n);
    for (Index j = 0; j < n; ++j) scales[j] = column_norm(a, j);
    for (Index j = 0; j < n; ++j) {
      Real plain = 0;
      Real scaled = 0;
      for (Index i = 0; i < n; ++i) {
        plain += modulus(rows[i][j]);
        scaled += modulus(rows[i][j]) * scales[i];
      }
      inverse_norm = std::max(inverse_norm, plain);
      scaled_condition = std::max(scaled_condition, scaled);
    }
  }

  // The steps towards an inverse may overflow a little before it does.
  [[nodiscard]] bool may_overflow(Type type) const { return inverse_norm > precision(type).huge() / 1024; }

  Wide sign = 1;
  Real logarithm = 0;
  Real inverse_norm = 0;
  // With every column scaled to norm 1, which leaves the relative error of a determinant as it was.
  Real scaled_condition = 0;
};

// norm(P L U - A) / (n norm(A) eps).
void judge_factors(Type type, const System& system, Verdict& verdict) {
  const Matrix& lu = verdict["a"];
  const Matrix* pivots = verdict.find("pivots");
  if (pivots != nullptr && !getrf_could_write(*pivots))
    return verdict.reject("the pivots " + to_text(*pivots) + " are out of range");
  if (!all_finite(system.a)) return;
  if (!all_finite(lu)) return verdict.reject("the factors are not finite");
  if (pivots == nullptr && system.info != 0) return;

  const Index n = lu.rows();
  Matrix swapped = system.a;
  // Choosing by |re| + |im| bounds the square of a multiplier's modulus by 2, not 1.
  const double bound = (generator::is_complex(type) ? 2 : 1) * (1 + 16 * precision(type).eps());
  for (Index j = 0; pivots != nullptr && j < n; ++j) {
    swapped.swap_rows(j, static_cast<Index>((*pivots)(j, 0).real()) - 1);
    for (Index i = j + 1; verdict.strict && i < n; ++i)
      verdict.expect_entry("a", i, j, std::norm(lu(i, j)) <= bound);
  }
  verdict.measure("the factors",
                  product_ratio(type, swapped, with_diagonal(only(Portion::of(Triangle::lower), lu), 1),
                                only(Portion::of(Triangle::upper), lu), n * norm(system.a), verdict.steps));
}

// norm(I - X A) / (n norm(A) norm(X) eps). A library that solves A X = I bounds only the other residual.
void judge_inverse(Type type, const Matrix& a, Verdict& verdict) {
  const Matrix& x = verdict["x"];
  if (!all_finite(x) && Truth(a).may_overflow(type)) return;
  const auto ratio = [&](const Matrix& left, const Matrix& right) {
    return product_ratio(type, Matrix::diagonal(a.rows(), 1), left, right, a.rows() * norm(a) * norm(x),
                         verdict.steps);
  };
  verdict.measure("the inverse", verdict.strict ? ratio(x, a) : std::min(ratio(x, a), ratio(a, x)));
}

void judge_rcond(Type type, const System& system, Verdict& verdict) {
  const double rcond = verdict["rcond"](0, 0).real();
  const auto expect = [&](bool right) { verdict.expect_entry("rcond", 0, 0, right); };
  if (system.info != 0) return expect(rcond == 0);
  if (holds_nan(system.a)) return expect(std::isnan(rcond));
  if (!all_finite(system.a)) return expect(rcond == 0 || std::isnan(rcond));
  const Truth truth(system.a);
  if (rcond == 0 && truth.may_overflow(type)) return;
  expect(rcond >= 0);
  // Rounding the factors moves rcond by about eps, so all values below that are alike.
  const double eps = precision(type).eps();
  const double right = std::max(eps, static_cast<double>(1 / (norm(system.a) * truth.inverse_norm)));
  // The limit is reached at this factor. Each of two norms may take |re| + |im| for a modulus.
  const double slack = right > 1000 * eps ? 2.5 : 10;
  verdict.measure("rcond", ratio_limit * std::abs(std::log(std::max(eps, rcond) / right)) / std::log(slack));
}

// The relative error, over what the matrix's condition and a product of n pivots account for.
void judge_determinant(const Problem& problem, const System& system, Verdict& verdict) {
  const Type type = problem.type();
  const bool split = problem[own::logarithm];
  const Matrix& result = verdict[split ? "sign" : "det"];
  const Wide value = result(0, 0);
  const double logarithm = split ? verdict["logarithm"](0, 0).real() : 0;
  const auto expect = [&](bool right, std::string_view wanted) {
    if (!right)
      verdict.reject(fmt::format("the determinant is {} exp {}, not {}", to_text(result), logarithm, wanted));
  };
  if (holds_nan(system.a)) return expect(split ? std::isnan(logarithm) : holds_nan(result), "NaN");
  if (system.info != 0) return expect(value == Wide(0) && (!split || logarithm == -infinite), "0");
  if (!all_finite(system.a))
    return expect(!all_finite(result) || !std::isfinite(logarithm), "infinite or NaN");

  const Truth truth(system.a);
  const Real allowed = problem.n() + truth.scaled_condition;
  if (split) {
    verdict.measure("the sign's modulus", in_round_offs(type, std::abs(modulus(value) - 1), problem.n()));
    verdict.measure("the sign", in_round_offs(type, modulus(value - truth.sign), allowed));
    return verdict.measure("the logarithm", in_round_offs(type, std::abs(logarithm - truth.logarithm),
                                                          allowed + std::abs(truth.logarithm)));
  }
  const Precision format = precision(type);
  const Real size = std::exp(truth.logarithm);
  if (std::isinf(std::abs(result(0, 0))))
    return expect(!holds_nan(result) && size * (1 + ratio_limit * format.eps() * allowed) > format.huge(),
                  "finite");
  expect(std::isfinite(size), "infinite");
  // Extended precision loses as many bits of the size as the logarithm has before its point.
  const Real excused = std::abs(truth.logarithm) * std::numeric_limits<Real>::epsilon() * size +
                       2 * power_of_two(format.subnormal_exponent);
  const Real error = std::abs(value - truth.sign * size);
  verdict.measure("the determinant",
                  error <= excused ? 0 : in_round_offs(type, error - excused, allowed * size));
}

// Makes the system the one that an equilibrating solve works on, and x its solution.
void equilibrate(System& system, Matrix& x) {
  const Index n = system.a.rows();
  const auto level = [n](auto entry) {
    double largest = 0;
    for (Index e = 0; e < n; ++e)
      largest = std::max({largest, std::abs(entry(e).real()), std::abs(entry(e).imag())});
    return largest == 0 ? 1 : power_of_two(-std::max(std::ilogb(largest), -1022));
  };
  for (Index i = 0; i < n; ++i) {
    const double scale = level([&](Index j) { return system.a(i, j); });
    system.a.scale_row(i, scale);
    system.b.scale_row(i, scale);
  }
  for (Index j = 0; j < n; ++j) {
    const double scale = level([&](Index i) { return system.a(i, j); });
    system.a.scale_column(j, scale);
    x.scale_row(j, 1 / scale);
    if (system.x) system.x->scale_row(j, 1 / scale);
  }
}

void judge_equilibrated(const Problem& problem, System system, Verdict& verdict) {
  Operands outputs{{"x", verdict["x"]}};
  equilibrate(system, outputs["x"]);
  if (problem[own::rcond]) judge_rcond(problem.type(), system, verdict);
  Verdict scaled(outputs, {.steps = verdict.steps});
  judge_solution(problem.type(), system, scaled);
  verdict.measure("the equilibrated solution", scaled.worst_ratio());
}

bool reads_factors(const Problem& problem) {
  return &problem.operation() == &own::getrs || &problem.operation() == &own::getri;
}

class Lu final : public Reference {
 public:
  [[nodiscard]] Samples samples() const override {
    return {
        .forms = {"gesv", "getrs op=none,transpose,adjoint", "gesv keep_factors", "getrf",
                  "inverse rcond=false,true", "getri", "det logarithm=false,true",
                  "gesv rcond keep_factors=false,true", "gesv equilibrate rcond=false,true",
                  "gesv pivoting=none keep_factors=false,true rcond=false,true",
                  "getrs pivoting=none op=none,transpose,adjoint", "gesv", "getrs op=none,transpose,adjoint",
                  "getrf rcond", "getrf pivoting=none", "inverse pivoting=none", "getri pivoting=none"},
        .corners = {"gesv f32,f64,c64 n=3", "gesv f64,c128 n=2", "gesv f32 n=3 a=shared", "gesv f64 n=8,14",
                    "getrs f64 n=3", "getrf c64 n=2", "gesv f32 n=3 keep_factors algorithm=registers",
                    "getrs c128 n=3 op=adjoint a=shared algorithm=registers", "getrf f64 n=32",
                    "gesv f64 n=33", "getrf f64 n=37 a=interleaved"},
        .ranges = {"gesv f32,f64,c64,c128 n=1..32 keep_factors=false,true", "getrf f32,f64,c64,c128 n=1..32",
                   "getrs f32,f64,c64,c128 n=1..32 op=none,adjoint", "getrs c64,c128 n=1..32 op=transpose",
                   "gesv f32,f64,c64,c128 n=1..3 nrhs=1,2,5,37 algorithm=cramer,unrolled,registers",
                   "gesv f64 n=33..130", "inverse f64 n=2,3,4,8,12,16,24,32,48,64",
                   "gesv f64 n=3,8,16 rcond"},
        .high_corners = {"getrs f64 n=43 a=row-major", "getrf f64 n=41 algorithm=left-looking",
                         "getrs f32,c128 n=70 nrhs=3 op=adjoint",
                         "getrs f64 n=101 a=interleaved b=interleaved",
                         "getrs c64 n=45 op=transpose a=interleaved", "getrf f64 n=65,128 a=interleaved",
                         "getrf f64 n=128", "getrf f64 n=121 a=row-major",
                         "gesv f64 n=40 a=row-major keep_factors rcond", "getrf c64 n=54 a=row-major",
                         "gesv f64 n=53,128", "gesv f32 n=67 a=row-major",
                         "gesv f64 n=54 a=interleaved b=interleaved"},
        .large = {"gesv f64 n=171", "getrs f64 n=70 nrhs=2", "gesv f64 n=130", "inverse c128 n=128,512 rcond",
                  "gesv f64 n=200 nrhs=70 rcond=false,true equilibrate=false,true", "gesv f64 n=200 a=shared",
                  "gesv f64 n=144,165,192,237,256,333,384,511", "gesv f32,f64,c64,c128 n=512",
                  "getri c128 n=128,512", "det c128 n=128,512 logarithm"},
        .stackless = {"gesv f32,f64 n=1..32 keep_factors=false,true", "getrf f32,f64 n=1..32",
                      "getrs f32,f64 n=1..32", "gesv f64 n=3,8,16 a=row-major,interleaved",
                      "gesv f32 n=10,24 a=pointers b=pointers", "gesv f64 n=3,7,20 nrhs=100",
                      "gesv f32 n=9,32 nrhs=4 b=row-major keep_factors",
                      "gesv f64 n=12 nrhs=100 a=interleaved b=interleaved keep_factors",
                      "getrf f64 n=9,32 a=row-major:40,pointers", "getrs f32,f64 n=6,32 op=transpose",
                      "getrs f64 n=4,17 nrhs=100 a=shared,interleaved", "inverse f64 n=3,8,16,32",
                      "gesv f64 n=6,16 rcond", "det f32 n=12", "gesv f64 n=3,16 shifted masked",
                      "gesv f64 n=8,14 mixed"},
        .timed = {"gesv f64 n=3,8,16,24,32,54,128,256", "gesv f32,c128 n=6,32", "gesv f64 n=16 rcond",
                  "getrf f64 n=8,32,64", "getrs f64 n=8,32,64", "inverse f64 n=4,16,64", "getri f64 n=16",
                  "det f64 n=16"}};
  }

  [[nodiscard]] double real_flops(const Problem& problem) const override {
    const generator::Dense dense = own::describe(problem);
    const auto n = static_cast<double>(dense.n);
    return n * n *
           ((dense.factors ? 2 * n / 3 : 0) + (own::forms_inverse(dense) ? 4 * n / 3 : 0) +
            (dense.solves() ? 2 * static_cast<double>(dense.nrhs) : 0));
  }

  // Diagonally dominant if it gets no pivoting.
  [[nodiscard]] System regular(const Problem& problem, Random& random) const override {
    const Index n = problem.n();
    Matrix a = random.matrix(problem.type(), n, n);
    if (own::exchanges_rows(problem)) return with_any_b(problem, "dense", a, random);
    for (Index i = 0; i < n; ++i) a(i, i) += random.unit(problem.type()) * (2.0 * n);
    return with_any_b(problem, "dominant", a * (1.0 / n), random);
  }

  [[nodiscard]] Operands stored(const Problem& problem, const System& system) const override {
    if (!reads_factors(problem)) return Reference::stored(problem, system);
    Operands operands = factored(problem, applied(problem[field::op], system.a));
    operands["b"] = system.b;
    return operands;
  }

  // A matrix of order 1 is its own factor.
  [[nodiscard]] bool rewrites(const Problem& problem) const override { return problem.n() > 1; }

  void judge(const Problem& problem, const System& system, Verdict& verdict) const override {
    const Type type = problem.type();
    if (const auto given = system.given.find("pivots");
        given != system.given.end() && !getrf_could_write(given->second)) {
      if (system.info == 0 && !all_nan(type, verdict["x"]))
        verdict.reject("its pivots are junk, and its x is not NaN");
      return;
    }
    const bool sound = system.info == 0 && all_finite(system.a);
    if (problem[own::equilibrate] && sound) return judge_equilibrated(problem, system, verdict);
    if (verdict.find("a") != nullptr) judge_factors(type, system, verdict);
    if (problem[own::rcond]) judge_rcond(type, system, verdict);
    if (&problem.operation() == &own::det) return judge_determinant(problem, system, verdict);
    if (problem.has(field::b)) return judge_solution(type, system, verdict);
    if (problem.has(field::x) && sound) judge_inverse(type, system.a, verdict);
  }
};

}  // namespace

const Reference& instance() {
  static const Lu lu;
  return lu;
}

}  // namespace shoal::reference::lu
