// The other tests are only as good as the reference that they judge by.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "catalogue.hpp"
#include "problem/text.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

TEST_CASE("the forms have each of the family's operations, and every sample is a problem of the family") {
  const std::vector<Problem> forms = every_form(family());
  for (const generator::Operation* operation : generator::all_operations()) {
    CAPTURE(operation->name);
    CHECK(families().contains(operation->family));
    const bool listed =
        std::ranges::any_of(forms, [&](const Problem& form) { return &form.operation() == operation; });
    CHECK(listed == (operation->family == family()));
  }
  const Samples samples = reference_of(family()).samples();
  for (const Texts* texts : {&samples.corners, &samples.large, &samples.timed}) CHECK_FALSE(texts->empty());
  for (const Texts* texts :
       {&samples.corners, &samples.ranges, &samples.large, &samples.stackless, &samples.timed}) {
    CHECK(std::ranges::all_of(problems_of(*texts), [](const Problem& problem) {
      return problem.operation().family == family() && flops(problem) > 0;
    }));
  }
}

TEST_CASE("the reference rejects one wrong entry in any output, whether or not it checks columns in groups") {
  const Recipes small = kernels([](const Problem& problem) { return problem.n() <= 12; });
  for_each_kernel(small, [](const Kernel& kernel, Random& random) {
    const generator::Signature signature = signature_of(kernel.problem);
    const System system = dense(kernel.problem, random);
    const Answer answer = verify(kernel, {system}, Placement{}).front();
    for (const Index steps : {unlimited, Index{1}}) {
      const std::string fault = judge(kernel.problem, system, answer.outputs, {.steps = steps}).fault();
      require(fault.empty(), "in groups, " + fault);
      for (const auto& [name, output] : answer.outputs) {
        for (const double wrong : {1e3 * static_cast<double>(norm(output)) + 1e3, std::nan("")}) {
          // Factors are "a" here, even for an operation that has no such operand.
          const generator::Shape* shape = signature.find(name);
          if (std::isnan(wrong) && shape != nullptr && shape->element == ElementType::i32) continue;
          Operands spoilt = answer.outputs;
          spoilt[name].values().back() = wrong;
          require(!judge(kernel.problem, system, spoilt, {.steps = steps}).fault().empty(),
                  "it passes " + to_text(wrong) + " in " + std::string(name));
        }
      }
    }
  });
}

}  // namespace
}  // namespace shoal::test
