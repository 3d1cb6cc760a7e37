// What a family says of its own operations: which problems are worth trying, what data suits them, and what a
// right answer is. The tests, `shoal tune` and the benchmark all judge by it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "matrix.hpp"
#include "problem/signature.hpp"
#include "random.hpp"
#include "ratios.hpp"

namespace shoal::reference {

using generator::Problem;
namespace field = generator::field;

/// One system's operands as they are stored, by their names in Arguments. Integers are held as numbers too.
using Operands = std::map<std::string_view, Matrix>;

/// One system, with what is known of its answer.
struct System {
  std::string_view kind;  // for messages
  Matrix a;               // the whole matrix, even where the operation is given a triangle or factors
  Matrix b = {};          // the other input, if there is one
  /// Where the operation has no info, any but 0 says that the system cannot succeed.
  std::int32_t info = 0;

  Operands given = {};              // inputs beside, or in place of, those that follow from a and b
  Operands exact = {};              // outputs whose leading entries are known
  std::optional<Matrix> x = {};     // a solution, each entry of which must be met to a few round-offs
  bool consistent = false;          // b is in the range of a, to round-off
  std::optional<Value> alpha = {};  // these two are the same throughout a batch
  std::optional<Value> beta = {};

  [[nodiscard]] System with_info(Index expected) && {
    info = static_cast<std::int32_t>(expected);
    return std::move(*this);
  }
};

using Batch = std::vector<System>;

struct Scrutiny {
  /// Whether to ask for all that Shoal promises, or only for what every library gives.
  bool strict = true;
  Index steps = unlimited;  // for each ratio
};

/// A system's outputs, and the worst that has been found of them.
class Verdict {
 public:
  Verdict(const Operands& outputs, const Scrutiny& scrutiny)
      : strict(scrutiny.strict), steps(scrutiny.steps), outputs_(outputs) {}

  /// Null unless the problem has that output.
  [[nodiscard]] const Matrix* find(std::string_view output) const;
  const Matrix& operator[](std::string_view output) const { return outputs_.at(output); }

  /// A right answer keeps each ratio under ratio_limit.
  void measure(std::string_view subject, double ratio);
  void reject(std::string fault);
  /// Rejects the first of the leading entries that is further from `right` than a relative tolerance.
  void compare(std::string_view output, const Matrix& right, double tolerance = 0);
  /// Rejects that entry unless it is right.
  void expect_entry(std::string_view output, Index i, Index j, bool right);

  /// Infinite after a rejection.
  [[nodiscard]] double worst_ratio() const { return worst_; }
  /// The first fault, in words. Empty if the answer is right.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  const bool strict;
  const Index steps;

 private:
  const Operands& outputs_;
  double worst_ = 0;
  std::string fault_;
};

/// Problems in the text form, with lists and ranges.
using Texts = std::vector<std::string_view>;

struct Samples {
  /// Each operation with each of its own options, but no type, size or layout. The tests deal those out, and
  /// take the members of a list in turn. A form that is repeated gets more kernels.
  Texts forms;
  /// Always tested, as each takes a path that few others do, or has a case that is worked by hand. One
  /// has a shared a, if the family takes that.
  Texts corners = {};
  /// Sampled, and tested whole on a GPU by the slow tests.
  Texts ranges = {};
  /// Corners of higher orders. The host takes only the first two, and a GPU's sanitizers take them all.
  Texts high_corners = {};
  /// Too large for shared memory, and the cheapest first: the host takes only the first few.
  Texts large = {};
  /// Those whose kernels must have no stack frame, on any generation of card.
  Texts stackless = {};
  /// What `shoal_bench --family` times.
  Texts timed = {};
};

class Reference {
 public:
  [[nodiscard]] virtual Samples samples() const = 0;
  /// The multiplications and additions of one system, counted as if it were real.
  [[nodiscard]] virtual double real_flops(const Problem& problem) const = 0;

  /// Whether the time that a system takes depends on its entries.
  [[nodiscard]] virtual bool iterates() const { return false; }

  /// A random system that succeeds.
  [[nodiscard]] virtual System regular(const Problem& problem, Random& random) const = 0;
  /// Makes some columns of a zero, which fails the system at the first of them.
  virtual void zero_columns(const Problem& problem, System& system, Index first, Index end) const;
  /// Puts a NaN or an infinity in a, which does not set info.
  virtual void spoil(const Problem& /*problem*/, System& system, Index i, Index j, Value value) const {
    system.a(i, j) = value;
  }

  /// The operands that follow from the system's a and b.
  [[nodiscard]] virtual Operands stored(const Problem& problem, const System& system) const;
  /// The entries of a, or of its factors, that the operation may read and write.
  [[nodiscard]] virtual Portion part_of_a(const Problem& /*problem*/) const { return {}; }
  /// Whether an input that is also an output can change.
  [[nodiscard]] virtual bool rewrites(const Problem& /*problem*/) const { return true; }

  /// Kept factors are the output "a". What a failed system leaves in a solution or an inverse follows from
  /// the Signature, and is not judged here.
  virtual void judge(const Problem& problem, const System& system, Verdict& verdict) const = 0;

 protected:
  ~Reference() = default;
};

/// By the names of their folders. The build lists them.
const std::map<std::string_view, const Reference*>& families();

/// Refuses a name that is not a family's.
const Reference& reference_of(std::string_view family);
inline const Reference& reference_of(const Problem& problem) {
  return reference_of(problem.operation().family);
}

std::vector<Problem> problems_of(const Texts& texts);

/// Real operations: a complex multiply-add has four times as many as a real one.
double flops(const Problem& problem);

/// The entries of an operand that the operation may read and write.
Portion part_of(const Problem& problem, std::string_view operand);

/// What the system's operands hold before the call.
Operands inputs_of(const Problem& problem, const System& system);

/// The operand that holds System::b, if there is one.
const generator::Shape* second_input(const generator::Signature& signature);

bool shares_a(const Problem& problem);
bool shares_b(const Problem& problem);

/// Gives every system the first one's a or b where the problem's layout is shared.
Batch with_shared_operands(const Problem& problem, Batch batch);

/// With a random b of the shape that the problem takes.
System with_any_b(const Problem& problem, std::string_view kind, const Matrix& a, Random& random);

/// The verdict refers to the outputs.
Verdict judge(const Problem& problem, const System& system, const Operands& outputs,
              const Scrutiny& scrutiny = {});

/// For Reference::judge, where a matrix that is not finite must make every output NaN, or 0 if it holds
/// integers.
void judge_not_finite(const Problem& problem, Verdict& verdict);

/// For Reference::judge: holds the output x, if there is one and the system can succeed, to a x = b.
void judge_solution(Type type, const System& system, Verdict& verdict);

}  // namespace shoal::reference
