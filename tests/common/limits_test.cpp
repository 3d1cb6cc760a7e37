// Problems and batches that are empty, or too large.
#include <doctest/doctest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "catalogue.hpp"
#include "errors.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

Plan plan_of(const Problem& problem) {
  return detail::EngineAccess::plan(engine(), generator::checked(problem));
}

TEST_CASE("an empty batch succeeds with null pointers") {
  for_each_kernel(kernels(), [](const Kernel& kernel, Random&) {
    kernel.plans.front().run({.batch = 0});
    kernel.plans.front().run_all({});
    engine().synchronize();
  });
}

TEST_CASE("systems of order 0 succeed with null pointers, and clear info") {
  for (const Problem& form : every_form(family())) {
    CAPTURE(to_text(form));
    const Plan plan = plan_of(with_order(form, 0));
    CHECK_NOTHROW(plan.run({.batch = 5}));
    if (!signature_of(form).info) continue;
    Buffer<std::int32_t> info(engine(), std::vector<std::int32_t>(3, 9));
    plan.run({.batch = 2, .info = info.data()});
    CHECK(info.to_vector() == std::vector<std::int32_t>{0, 0, 9});
  }
}

TEST_CASE("a solve for no right-hand sides that keeps no factors succeeds with null pointers" *
          doctest::skip(!offers(family(), field::nrhs))) {
  for (const Problem& form : every_form(family())) {
    if (!form.has(field::nrhs) || form[field::keep_factors]) continue;
    CAPTURE(to_text(form));
    if (const auto problem = valid(with_order(form, 3).set(field::nrhs, 0)))
      CHECK_NOTHROW(plan_of(*problem).run({.batch = 5}));
  }
}

TEST_CASE("a size past the limit is refused, with the limit and what to use instead") {
  for (const Problem& form : every_form(family())) {
    CAPTURE(to_text(form));
    const generator::Limit& limit = form.operation().limit;
    CHECK((valid(with_order(form, limit.largest)) || valid(form.with(field::n, limit.largest))));
    for (const Type type : {Type::f32, Type::f64, Type::c64, Type::c128}) {
      check_refused({std::to_string(limit.largest), std::string(limit.instead)},
                    [&] { plan_of(with_order(form, limit.largest + 1).set(type)); });
    }
  }
}

TEST_CASE("a shared output is refused") {
  for (const Problem& form : every_form(family())) {
    for (const generator::Shape& shape : signature_of(form).operands) {
      CAPTURE(to_text(form));
      if (shape.written && shape.field != nullptr)
        check_refused({std::string(shape.name) + " is shared"},
                      [&] { plan_of(form.with(*shape.field, Layout::shared())); });
    }
  }
}

TEST_CASE("every problem is read back from its text, which is also its plan's") {
  for (const Recipe& recipe : formed_kernels())
    CHECK(generator::parse_problem(to_text(recipe.problem)) == recipe.problem);
  for_each_kernel(kernels(), [](const Kernel& kernel, Random&) {
    const std::string text = kernel.plans.front().info().problem;
    require(generator::parse_problem(text) == kernel.problem, "its plan has the text " + text);
  });
}

}  // namespace
}  // namespace shoal::test
