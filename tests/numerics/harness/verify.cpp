#include "verify.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <string>

#include "lapack.hpp"
#include "ratios.hpp"

namespace shoal::test {

namespace {

using generator::Family;
using generator::Slot;

// Each of these returns the fault in words, or nothing.

std::string entry(Index i, Index j) { return "(" + std::to_string(i) + ", " + std::to_string(j) + ")"; }

std::string mismatch(const std::string& name, const Matrix& found, const Matrix& right, double tolerance) {
  for (Index j = 0; j < right.columns(); ++j) {
    for (Index i = 0; i < right.rows(); ++i) {
      if (found(i, j) == right(i, j)) continue;
      if (std::abs(found(i, j) - right(i, j)) <= tolerance * std::abs(right(i, j))) continue;
      return name + entry(i, j) + " is " + to_text(found(i, j)) + ", not " + to_text(right(i, j));
    }
  }
  return {};
}

std::string ratio_fault(const std::string& name, double ratio) {
  return ratio < ratio_limit ? "" : "the ratio of " + name + " is " + to_text(ratio);
}

std::string pivot_fault(const System& system, const Pivots& pivots) {
  const Index n = system.a.rows();
  for (Index i = 0; i < n; ++i) {
    if (pivots[i] <= i || pivots[i] > n) return "pivots " + to_text(pivots) + " are out of range";
  }
  if (std::equal(system.pivots.begin(), system.pivots.end(), pivots.begin())) return {};
  return "pivots " + to_text(pivots) + " do not begin " + to_text(system.pivots);
}

std::string pivoted_lu_fault(Type type, const System& system, const Answer& answer) {
  // Choosing by |re| + |im| bounds the square of a multiplier's modulus by 2, not 1.
  const double bound = (generator::is_complex(type) ? 2 : 1) * (1 + 16 * precision(type).eps());
  for (Index j = 0; j < answer.lu.columns(); ++j) {
    for (Index i = j + 1; i < answer.lu.rows(); ++i) {
      if (std::norm(answer.lu(i, j)) > bound) return "L" + entry(i, j) + " is " + to_text(answer.lu(i, j));
    }
  }
  return ratio_fault("the factors", factor_ratio(type, system.a, answer.lu, answer.pivots));
}

std::string unpivoted_lu_fault(Type type, const Matrix& a, const Matrix& lu) {
  Pivots none(a.rows());
  std::iota(none.begin(), none.end(), 1);
  return ratio_fault("the factors", factor_ratio(type, a, lu, none));
}

std::string cholesky_fault(const Problem& problem, const Matrix& a, const Matrix& factor, std::int32_t info) {
  const Index n = info == 0 ? problem.n : info - 1;
  const Matrix l =
      applied(problem.triangle == Triangle::lower ? Op::none : Op::adjoint, leading(factor, n, n));
  for (Index i = 0; i < n; ++i) {
    if (l(i, i).real() <= 0 || l(i, i).imag() != 0) return "L" + entry(i, i) + " is " + to_text(l(i, i));
  }
  return ratio_fault("the factor", cholesky_ratio(problem.type, leading(a, n, n), l));
}

bool zero_below_diagonal(const Matrix& matrix, Index j) {
  for (Index i = j + 1; i < matrix.rows(); ++i) {
    if (matrix(i, j) != 0.0) return false;
  }
  return true;
}

std::string qr_fault(Type type, const Matrix& a, const Matrix& factors, const Matrix& tau) {
  bool untouched = true;  // by the reflectors so far
  for (Index j = 0; j < a.columns(); ++j) {
    if (factors(j, j).imag() != 0) return "R" + entry(j, j) + " is " + to_text(factors(j, j));
    const Value scalar = tau(j, 0);
    const bool needless = (untouched && zero_below_diagonal(a, j) && a(j, j).imag() == 0) ||
                          (j + 1 == a.rows() && !generator::is_complex(type));
    // The sign that larfg gives R's diagonal is the one that puts tau's real part at 1 or above.
    if (scalar != 0.0 && (needless || scalar.real() < 1 - 4 * precision(type).eps()))
      return "tau" + entry(j, 0) + " is " + to_text(scalar);
    untouched = untouched && scalar == 0.0;
  }
  return ratio_fault("Q and R",
                     qr_ratio(type, a, lapack::ungqr(factors, tau), triangle_of(Triangle::upper, factors)));
}

std::string factor_fault(const Problem& problem, const System& system, const Answer& answer,
                         std::int32_t info) {
  std::string fault = problem.has_pivots() ? pivot_fault(system, answer.pivots) : "";
  if (problem.family() == Family::cholesky) return cholesky_fault(problem, system.a, answer.lu, info);
  if (!fault.empty() || !all_finite(system.a)) return fault;
  if (!all_finite(answer.lu)) return "the factors are not finite";
  if (problem.family() == Family::qr) {
    fault = qr_fault(problem.type, system.a, answer.lu, answer.extras.at(Slot::tau));
  } else if (problem.exchanges_rows()) {
    fault = pivoted_lu_fault(problem.type, system, answer);
  } else if (info == 0) {
    fault = unpivoted_lu_fault(problem.type, system.a, answer.lu);
  }
  return fault.empty() && system.lu ? mismatch("LU", answer.lu, *system.lu, 0) : fault;
}

std::string solution_fault(Type type, const System& system, const Matrix& x) {
  if (system.x) {
    std::string fault = mismatch("x", x, *system.x, 8 * precision(type).eps());
    if (!fault.empty()) return fault;
  }
  return ratio_fault("the solution", solve_ratio(type, system.a, x, system.b));
}

std::string least_squares_fault(Type type, const System& system, const Matrix& x) {
  const Matrix& a = system.a;
  const Matrix solution = leading(x, a.columns(), x.columns());
  if (all_zero(a)) {
    if (!all_zero(solution)) return "a is zero, and x is not";
    return a.rows() == a.columns()
               ? ""
               : ratio_fault("the residual's norm", residual_norm_ratio(type, a, x, system.b));
  }
  const std::string fault =
      system.consistent
          ? ratio_fault("the solution", solve_ratio(type, a, solution, system.b) / a.rows())
          : ratio_fault("the residual's orthogonality", orthogonality_ratio(type, a, solution, system.b));
  return fault.empty() ? ratio_fault("the residual's norm", residual_norm_ratio(type, a, x, system.b))
                       : fault;
}

// The steps towards an inverse may overflow a little before it does.
bool may_overflow(Type type, const Truth& truth) {
  return truth.inverse_norm > precision(type).huge() / 1024;
}

std::string inverse_fault(Type type, const Matrix& a, const Matrix& x) {
  if (!all_finite(x) && may_overflow(type, truth_of(a))) return {};
  return ratio_fault("the inverse", inverse_ratio(type, a, x));
}

std::string rcond_fault(Type type, const Matrix& a, double rcond, std::int32_t info) {
  const auto unless = [&](bool right, const std::string& wanted) {
    return right ? "" : "rcond is " + to_text(rcond) + ", not " + wanted;
  };
  if (info != 0) return unless(rcond == 0, "0");
  if (holds_nan(a)) return unless(std::isnan(rcond), "NaN");
  if (!all_finite(a)) return unless(rcond == 0 || std::isnan(rcond), "0 or NaN");
  const Truth truth = truth_of(a);
  if (rcond == 0 && may_overflow(type, truth)) return {};
  // Rounding the factors moves rcond by about eps, so all values below that are alike.
  const double eps = precision(type).eps();
  const double right = std::max(eps, static_cast<double>(1 / truth.condition));
  const double found = std::max(eps, rcond);
  // Each of two norms may take |re| + |im| for a modulus.
  const double slack = right > 1000 * eps ? 2.5 : 10;
  return unless(rcond >= 0 && found < slack * right && right < slack * found, "near " + to_text(right));
}

std::string determinant_fault(const Problem& problem, const Matrix& a, const Answer& answer,
                              std::int32_t info) {
  const Matrix& result = answer.extras.at(problem.logarithm ? Slot::sign : Slot::det);
  const Value value = result(0, 0);
  const double logarithm = problem.logarithm ? answer.extras.at(Slot::logarithm)(0, 0).real() : 0;
  const auto unless = [&](bool right, const std::string& wanted) {
    const std::string found = to_text(value) + (problem.logarithm ? " exp " + to_text(logarithm) : "");
    return right ? "" : "the determinant is " + found + ", not " + wanted;
  };
  if (holds_nan(a)) return unless(problem.logarithm ? std::isnan(logarithm) : holds_nan(result), "NaN");
  if (info != 0)
    return unless(
        value == 0.0 && (!problem.logarithm || logarithm == -std::numeric_limits<double>::infinity()), "0");
  if (!all_finite(a)) return unless(!all_finite(result) || !std::isfinite(logarithm), "infinite or NaN");

  const Truth truth = truth_of(a);
  const std::string wanted = to_text(truth.sign) + " exp " + to_text(static_cast<double>(truth.logarithm));
  const Precision format = precision(problem.type);
  const long double rounding = ratio_limit * format.eps();
  const long double tolerance = rounding * (problem.n + truth.scaled_condition);
  if (problem.logarithm) {
    return unless(
        std::abs(std::abs(value) - 1) < rounding * problem.n && std::abs(value - truth.sign) < tolerance &&
            std::abs(logarithm - truth.logarithm) < tolerance + rounding * std::abs(truth.logarithm),
        wanted);
  }
  const long double size = std::exp(truth.logarithm);
  if (std::isinf(std::abs(value)))
    return unless(!holds_nan(result) && size * (1 + tolerance) > format.huge(), wanted);
  using Extended = std::complex<long double>;
  const long double error = std::abs(Extended(value) - Extended(truth.sign) * size);
  // Extended precision loses as many bits of the size as the logarithm has before its point.
  const long double own_error = std::abs(truth.logarithm) * std::numeric_limits<long double>::epsilon();
  return unless(std::isfinite(size) &&
                    error <= (tolerance + own_error) * size + 2 * power_of_two(format.subnormal_exponent),
                wanted);
}

std::string failure_fault(const Problem& problem, const System& system, const Matrix& x, bool in_place) {
  if (in_place && problem.solves()) return same_bits(x, system.b) ? "" : "it failed, and lost its b";
  if (in_place) {
    return same_bits(x, problem.factors() ? system.a : stored_factors(problem, system.a).lu)
               ? ""
               : "it failed, and lost its a";
  }
  const bool filled = std::ranges::all_of(x.values(), [&](Value value) {
    return std::isnan(value.real()) && (std::isnan(value.imag()) || !generator::is_complex(problem.type));
  });
  return filled ? "" : "it failed, and its x is not all NaN";
}

std::string numbers_if_few(const System& system, const Answer& answer) {
  if (system.a.values().size() + system.b.values().size() > 24) return {};
  return "\n  a = " + to_text(system.a) + "\n  b = " + to_text(system.b) + "\n  x = " + to_text(answer.x);
}

// Counted from 1, or 0 if getrf could have written them all.
std::int32_t first_invalid(const Pivots& pivots) {
  for (std::int32_t k = 0; k < std::ssize(pivots); ++k) {
    if (pivots[k] <= k || pivots[k] > std::ssize(pivots)) return k + 1;
  }
  return 0;
}

// The system that an equilibrating solve works on, and its solution.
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

std::string outputs_fault(const Problem& problem, const System& system, const Answer& answer,
                          std::int32_t info, bool in_place) {
  std::string fault = problem.writes_factors() ? factor_fault(problem, system, answer, info) : "";
  if (fault.empty() && problem.rcond)
    fault = rcond_fault(problem.type, system.a, answer.extras.at(Slot::rcond)(0, 0).real(), info);
  if (!fault.empty() || problem.result() == generator::Result::factors) return fault;
  if (problem.operation == Operation::det) return determinant_fault(problem, system.a, answer, info);

  if (info != 0) return problem.has_info() ? failure_fault(problem, system, answer.x, in_place) : "";
  if (!all_finite(system.a) || !all_finite(system.b)) return {};
  if (problem.inverts()) return inverse_fault(problem.type, system.a, answer.x);
  return (problem.family() == Family::qr ? least_squares_fault : solution_fault)(problem.type, system,
                                                                                 answer.x);
}

}  // namespace

std::string answer_fault(const Problem& problem, const System& system, const Answer& answer, bool in_place) {
  const bool given_junk = !system.junk_pivots.empty() && problem.has_pivots() && !problem.factors();
  const std::int32_t invalid = given_junk ? first_invalid(system.junk_pivots) : 0;
  const std::int32_t expected = given_junk && problem.has_info() ? invalid : system.info;
  const std::int32_t info = answer.info.value_or(expected);
  if (info != expected && !(system.any_info && info > 0 && info <= problem.n)) {
    return "info is " + std::to_string(info) + ", not " + std::to_string(expected);
  }
  if (given_junk)
    return invalid == 0 ? "" : failure_fault(problem, system, answer.x, in_place && problem.has_info());
  if (!problem.equilibrate || info != 0 || !all_finite(system.a))
    return outputs_fault(problem, system, answer, info, in_place);
  System scaled_system = system;
  Answer scaled_answer = answer;
  equilibrate(scaled_system, scaled_answer.x);
  return outputs_fault(problem, scaled_system, scaled_answer, info, in_place);
}

std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, const Placement& placement) {
  std::vector<Answer> answers = launch(kernel, batch, placement);
  for (Index k = 0; k < std::ssize(batch); ++k) {
    const std::string fault = answer_fault(kernel.problem, batch[k], answers[k], placement.in_place);
    if (fault.empty()) continue;
    fail("system " + std::to_string(k) + " of " + std::to_string(batch.size()) + " (" +
         std::string(batch[k].kind) + "): " + fault + "\n  " + to_text(placement) +
         numbers_if_few(batch[k], answers[k]));
  }
  return answers;
}

std::vector<Answer> verify(const Kernel& kernel, const Batch& batch, Random& random) {
  return verify(kernel, batch, any_placement(kernel.problem, random));
}

}  // namespace shoal::test
