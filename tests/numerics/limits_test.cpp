#include <doctest/doctest.h>

#include <string>

#include "catalogue.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

Plan plan(const Problem& problem) {
  return detail::EngineAccess::plan(engine(), generator::checked(problem));
}

template <class Descriptor>
void check_refusal(const Descriptor& descriptor, const std::string& word) {
  try {
    const Plan accepted = engine().plan(descriptor);
    FAIL_CHECK("accepted " << accepted.info().problem);
  } catch (const Error& error) {
    const std::string message = error.what();
    CAPTURE(message);
    CHECK(error.kind() == Error::Kind::invalid_argument);
    CHECK(message.find(word) != std::string::npos);
  }
}

TEST_CASE("an empty batch succeeds with null pointers") {
  for_each_kernel(of_every_layout(), [](const Kernel& kernel, Random&) {
    kernel.plans.front().run({.batch = 0});
    engine().synchronize();
  });
}

TEST_CASE("systems of order 0 succeed with null pointers") {
  for (const Problem& problem : operations()) {
    CAPTURE(to_text(problem));
    CHECK_NOTHROW(plan(problem).run({.batch = 5}));
  }
  CHECK_NOTHROW(engine().synchronize());
}

TEST_CASE("a solve for no right-hand sides succeeds with null pointers") {
  for (Problem problem : operations()) {
    if (!problem.solves()) continue;
    problem.n = 3;
    problem.nrhs = 0;
    CAPTURE(to_text(problem));
    CHECK_NOTHROW(plan(problem).run({.batch = 5}));
  }
  CHECK_NOTHROW(engine().synchronize());
}

TEST_CASE("an order past the limit is refused, and the limit named") {
  constexpr Index n = generator::max_order + 1;
  const std::string limit = std::to_string(generator::max_order);
  for (const Type type : {Type::f32, Type::f64, Type::c64, Type::c128}) {
    check_refusal(Gesv{.type = type, .n = n}, limit);
    check_refusal(Getrf{.type = type, .n = n}, limit);
    check_refusal(Getrs{.type = type, .n = n}, "cuSOLVER");
  }
}

TEST_CASE("a shared output is refused") {
  check_refusal(Getrf{.n = 3, .a = Layout::shared()}, "shared");
  check_refusal(Gesv{.n = 3, .a = Layout::shared(), .keep_factors = true}, "shared");
  check_refusal(Gesv{.n = 3, .x = Layout::shared()}, "shared");
  check_refusal(Getrs{.n = 3, .x = Layout::shared()}, "shared");
}

}  // namespace
}  // namespace shoal::test
