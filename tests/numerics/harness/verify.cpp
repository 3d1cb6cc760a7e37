#include "verify.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "ratios.hpp"

namespace shoal::test {

namespace {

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

std::string pivot_fault(const System& system, const Pivots& pivots) {
  const Index n = system.a.rows();
  for (Index i = 0; i < n; ++i) {
    if (pivots[i] <= i || pivots[i] > n) return "pivots " + to_text(pivots) + " are out of range";
  }
  if (std::equal(system.pivots.begin(), system.pivots.end(), pivots.begin())) return {};
  return "pivots " + to_text(pivots) + " do not begin " + to_text(system.pivots);
}

std::string factor_fault(Type type, const System& system, const Answer& answer) {
  if (!all_finite(answer.lu)) return "the factors are not finite";
  // Choosing by |re| + |im| bounds the square of a multiplier's modulus by 2, not 1.
  const double bound = (generator::is_complex(type) ? 2 : 1) * (1 + 16 * precision(type).eps());
  for (Index j = 0; j < answer.lu.columns(); ++j) {
    for (Index i = j + 1; i < answer.lu.rows(); ++i) {
      if (std::norm(answer.lu(i, j)) > bound) return "L" + entry(i, j) + " is " + to_text(answer.lu(i, j));
    }
  }
  const double ratio = factor_ratio(type, system.a, answer.lu, answer.pivots);
  if (ratio >= ratio_limit) return "the factors' ratio is " + to_text(ratio);
  return system.lu ? mismatch("LU", answer.lu, *system.lu, 0) : "";
}

std::string solution_fault(Type type, const System& system, const Matrix& x) {
  if (system.x) {
    std::string fault = mismatch("x", x, *system.x, 8 * precision(type).eps());
    if (!fault.empty()) return fault;
  }
  const double ratio = solve_ratio(type, system.a, x, system.b);
  return ratio < ratio_limit ? "" : "the solution's ratio is " + to_text(ratio);
}

std::string failure_fault(Type type, const System& system, const Matrix& x, bool in_place) {
  if (in_place) return same_bits(x, system.b) ? "" : "it failed, and lost its b";
  const bool filled = std::ranges::all_of(x.values(), [&](Value value) {
    return std::isnan(value.real()) && (std::isnan(value.imag()) || !generator::is_complex(type));
  });
  return filled ? "" : "it failed, and its x is not all NaN";
}

std::string answer_fault(const Problem& problem, const System& system, const Answer& answer, bool in_place) {
  if (const std::int32_t info = answer.info.value_or(system.info); info != system.info) {
    return "info is " + std::to_string(info) + ", not " + std::to_string(system.info);
  }
  const bool finite = all_finite(system.a);
  if (problem.writes_factors()) {
    std::string fault = pivot_fault(system, answer.pivots);
    if (fault.empty() && finite) fault = factor_fault(problem.type, system, answer);
    if (!fault.empty()) return fault;
  }
  if (!problem.solves() || !system.junk_pivots.empty()) return {};
  if (system.info != 0)
    return problem.factors() ? failure_fault(problem.type, system, answer.x, in_place) : "";
  return finite && all_finite(system.b) ? solution_fault(problem.type, system, answer.x) : "";
}

std::string numbers_if_few(const System& system, const Answer& answer) {
  if (system.a.values().size() + system.b.values().size() > 24) return {};
  return "\n  a = " + to_text(system.a) + "\n  b = " + to_text(system.b) + "\n  x = " + to_text(answer.x);
}

}  // namespace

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
