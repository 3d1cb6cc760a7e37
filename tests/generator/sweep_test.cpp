// Compiles real kernels with NVRTC, which needs no GPU. It takes a sample, and all of them under
// SHOAL_TEST_SLOW.
#include <doctest/doctest.h>

#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "assembly.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "dealer.hpp"
#include "depth.hpp"
#include "errors.hpp"
#include "kernel.hpp"
#include "parallel.hpp"
#include "problem/text.hpp"
#include "tuning/decide.hpp"

namespace shoal::test {
namespace {

namespace nvrtc = detail::nvrtc;
using generator::Target;

constexpr Target hopper{.sm = 90};
constexpr std::array generations{Target{.sm = 75}, Target{.sm = 80},  Target{.sm = 89},
                                 hopper,           Target{.sm = 100}, Target{.sm = 120}};

void sweep(const std::vector<std::pair<Problem, Target>>& kernels, bool stack_allowed) {
  REQUIRE_FALSE(kernels.empty());
  std::vector<nvrtc::Cubin> cubins(kernels.size());
  detail::parallel_for(kernels.size(), detail::hardware_threads(), [&](std::size_t i) {
    const auto& [problem, card] = kernels[i];
    if (is_asked_for(problem)) cubins[i] = nvrtc::compile(emit(problem, decide(problem, card).config), card);
  });
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (!is_asked_for(kernels[i].first)) continue;
    INFO(generator::abbreviated(to_text(kernels[i].first)), " for ", kernels[i].second.name());
    CHECK(cubins[i].bytes.starts_with("\177ELF"));
    CHECK(cubins[i].registers > 0);
    if (!stack_allowed) CHECK(cubins[i].stack_bytes == 0);
  }
}

// The generations take the problems in turn.
void sweep_generations(const std::vector<Problem>& problems, bool stack_allowed = true) {
  std::vector<std::pair<Problem, Target>> kernels;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    for (std::size_t card = 0; card < (slow() ? generations.size() : 1); ++card) {
      const Target& own = generations[(i + card) % generations.size()];
      kernels.emplace_back(problems[i], runs_on(own, problems[i][field::algorithm]) ? own : hopper);
    }
  }
  sweep(kernels, stack_allowed);
}

// Small, since the time to compile a team grows with its matrix.
constexpr Index largest = 7;

TEST_CASE(
    "every operation compiles in each of its methods, over the types, the layouts and the generations of "
    "card") {
  std::vector<Problem> problems;
  for (const auto& [family, reference] : families()) {
    Dealer dealer(family, "sweep");
    std::set<std::pair<std::string_view, Algorithm>> seen;
    for (Index turn = 0; turn < dealer.forms(); ++turn) {
      const Problem form = dealer.form();
      for (const Algorithm algorithm : algorithms_of(form)) {
        const std::optional<Problem> sized = dealer.sized_for(algorithm, form, slow() ? 40 : largest);
        if (sized && (seen.emplace(form.operation().name, algorithm).second || slow()))
          problems.push_back(dealer.laid_out(*sized));
      }
    }
    const Samples samples = reference->samples();
    for (const Problem& problem : spread(problems_of(samples.large), slow() ? 8 : 0))
      problems.push_back(problem);
    for (const Problem& problem : spread(problems_of(samples.corners), slow() ? unlimited : 0))
      problems.push_back(problem);
  }
  sweep_generations(problems);
}

TEST_CASE("shifted, masked, mixed and assembled kernels compile") {
  std::vector<Problem> problems = problems_of(
      {"getrf c64 n=40 shifted masked mixed rcond", "gemm f32 n=40 mixed", "trsm f64 n=40 mixed"});
  for (const auto& [family, reference] : families()) {
    Dealer dealer(family, "sweep of options");
    for (Index turn = 0; offers(family, field::masked) && turn < (slow() ? 8 : 2); ++turn) {
      const Problem form = dealer.form_with_options();
      problems.push_back(
          dealer.laid_out(with_order(form, turn % 3 == 2 ? std::min(50, form.operation().limit.largest)
                                                         : dealer.random().between(2, largest))));
    }
  }
  sweep_generations(problems);
}

TEST_CASE(
    "the kernels that each family lists, and an assembling team, have no stack frame on any generation") {
  std::vector<Problem> problems;
  for (const auto& [family, reference] : families()) {
    const std::vector<Problem> listed = problems_of(reference->samples().stackless);
    for (const Problem& problem : spread(listed, slow() ? unlimited : 1 + std::ssize(listed) / 32))
      problems.push_back(problem);
  }
  for (const Problem& problem : problems_of({slow() ? "gesv f64 n=8,14" : "gesv f64 n=8"}))
    problems.push_back(checked(with_test_assembly(problem).set(field::rhs, true).set(field::consume, true)));
  sweep_generations(problems, false);
  // The usual optimiser for these cards leaves its loops rolled.
  sweep({{problems_of({"gesv f32 n=6"}).front(), {.sm = 100}}}, false);
  // Its first launch bounds are too tight for this card.
  sweep({{problems_of({"gtsv f64 n=16"}).front(), {.sm = 120}}}, false);
}

generator::Source source_of(std::string name, std::string text) {
  generator::Source source;
  source.name = std::move(name);
  source.text = std::move(text);
  return source;
}

TEST_CASE("a stack frame is reported, whether the kernel has it or a function that it calls") {
  for (const std::string linkage : {"__forceinline__", "__noinline__"}) {
    CAPTURE(linkage);
    const auto source = source_of("spill", "__device__ " + linkage + R"( int shuffled(const int* p) {
      int local[100] = {};
      for (int i = 0; i < p[0]; ++i) local[p[i]] = i;
      return local[p[1]];
    }
    extern "C" __global__ void spill(int* p) { *p = shuffled(p); })");
    CHECK(nvrtc::compile(source, hopper).stack_bytes >= 400);
  }
}

TEST_CASE("bad source gives the compiler's log, and an unknown architecture the known ones") {
  const auto source = source_of("broken", "int value = undeclared;");
  check_error(Error::Kind::compilation, {"broken for sm_90", "undeclared"},
              [&] { nvrtc::compile(source, hopper); });
  check_refused({"sm_11,", "sm_90"}, [&] { nvrtc::compile(source, {.sm = 11}); });
}

}  // namespace
}  // namespace shoal::test
