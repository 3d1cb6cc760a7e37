#include "reference.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::reference {

const Matrix* Verdict::find(std::string_view output) const {
  const auto found = outputs_.find(output);
  return found == outputs_.end() ? nullptr : &found->second;
}

void Verdict::measure(std::string_view subject, double ratio) {
  worst_ = worse(worst_, ratio);
  if (worst_ >= ratio_limit && fault_.empty()) fault_ = fmt::format("the ratio of {} is {}", subject, ratio);
}

void Verdict::reject(std::string fault) {
  worst_ = infinite;
  if (fault_.empty()) fault_ = std::move(fault);
}

void Verdict::compare(std::string_view output, const Matrix& right, double tolerance) {
  const Matrix& found = outputs_.at(output);
  for (Index j = 0; j < std::min(right.columns(), found.columns()); ++j) {
    for (Index i = 0; i < right.rows(); ++i) {
      if (found(i, j) == right(i, j)) continue;
      if (std::abs(found(i, j) - right(i, j)) <= tolerance * std::abs(right(i, j))) continue;
      return reject(
          fmt::format("{}({}, {}) is {}, not {}", output, i, j, to_text(found(i, j)), to_text(right(i, j))));
    }
  }
}

void Verdict::expect_entry(std::string_view output, Index i, Index j, bool right) {
  if (!right)
    reject(fmt::format("{}({}, {}) cannot be {}", output, i, j, to_text(outputs_.at(output)(i, j))));
}

void Reference::zero_columns(const Problem& /*problem*/, System& system, Index first, Index end) const {
  for (Index j = first; j < end; ++j) system.a.scale_column(j, 0.0);
  system.info = static_cast<std::int32_t>(first + 1);
}

Operands Reference::stored(const Problem& /*problem*/, const System& system) const {
  return {{"a", system.a}, {"b", system.b}};
}

const Reference& reference_of(std::string_view family) {
  const auto found = families().find(family);
  if (found != families().end()) return *found->second;
  std::vector<std::string_view> names;
  for (const auto& entry : families()) names.push_back(entry.first);
  refuse("there is no family '{}', only {}", family, fmt::join(names, ", "));
}

std::vector<Problem> problems_of(const Texts& texts) {
  std::vector<Problem> all;
  for (const std::string_view text : texts) {
    for (Problem& problem : generator::parse_problems(text)) all.push_back(std::move(problem));
  }
  return all;
}

double flops(const Problem& problem) {
  return (generator::is_complex(problem.type()) ? 4 : 1) * reference_of(problem).real_flops(problem);
}

Portion part_of(const Problem& problem, std::string_view operand) {
  return operand == "a" || operand == "factors" ? reference_of(problem).part_of_a(problem) : Portion{};
}

Operands inputs_of(const Problem& problem, const System& system) {
  Operands inputs = system.given;
  inputs.merge(reference_of(problem).stored(problem, system));
  return inputs;
}

const generator::Shape* second_input(const generator::Signature& signature) {
  const auto found = std::ranges::find_if(signature.operands, [](const generator::Shape& shape) {
    return !shape.written && shape.field != nullptr && shape.field != &field::a;
  });
  return found == signature.operands.end() ? nullptr : &*found;
}

bool shares_a(const Problem& problem) { return problem[field::a].kind() == Layout::Kind::shared; }

bool shares_b(const Problem& problem) {
  const generator::Signature signature = signature_of(problem);
  const generator::Shape* b = second_input(signature);
  return b != nullptr && b->layout.kind() == Layout::Kind::shared;
}

Batch with_shared_operands(const Problem& problem, Batch batch) {
  const bool one_a = shares_a(problem);
  const bool one_b = shares_b(problem);
  if (batch.empty() || (!one_a && !one_b)) return batch;
  const System first = batch.front();
  for (System& system : batch) {
    if (one_b) system.b = first.b;
    if (one_a) system = {.kind = first.kind, .a = first.a, .b = system.b, .info = first.info};
    system.x.reset();
    system.consistent = false;
  }
  return batch;
}

System with_any_b(const Problem& problem, std::string_view kind, const Matrix& a, Random& random) {
  const generator::Signature signature = signature_of(generator::without_assembly(problem));
  const generator::Shape* b = second_input(signature);
  return {
      .kind = kind,
      .a = rounded(problem.type(), a),
      .b = random.matrix(problem.type(), b != nullptr ? b->rows : a.rows(), b != nullptr ? b->columns : 1)};
}

Verdict judge(const Problem& problem, const System& system, const Operands& outputs,
              const Scrutiny& scrutiny) {
  Verdict verdict(outputs, scrutiny);
  for (const auto& [name, right] : system.exact) {
    if (outputs.contains(name)) verdict.compare(name, right);
  }
  reference_of(problem).judge(problem, system, verdict);
  return verdict;
}

void judge_not_finite(const Problem& problem, Verdict& verdict) {
  for (const generator::Shape& shape : signature_of(problem).operands) {
    if (!shape.written) continue;
    if (shape.element == ElementType::i32) {
      verdict.compare(shape.name, Matrix(shape.rows, shape.columns));
    } else if (!all_nan(static_cast<Type>(shape.element), verdict[shape.name])) {
      verdict.reject(fmt::format("a is not finite, but {} is not all NaN", shape.name));
    }
  }
}

void judge_solution(Type type, const System& system, Verdict& verdict) {
  const Matrix* x = verdict.find("x");
  if (x == nullptr || system.info != 0 || !all_finite(system.a) || !all_finite(system.b)) return;
  if (system.x) verdict.compare("x", *system.x, 8 * precision(type).eps());
  verdict.measure("the solution", solve_ratio(type, system.a, *x, system.b, verdict.steps));
}

}  // namespace shoal::reference
