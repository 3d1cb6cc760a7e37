#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "contest.hpp"

namespace shoal::command {
namespace {

// Each candidate's trials, in the order in which it is timed. All must be asked for, and no more.
Contest contest_of(const std::vector<std::vector<Trial>>& script) {
  std::vector<std::size_t> timed(script.size());
  Contest contest = hold_contest(script.size(), [&](std::size_t i) { return script.at(i).at(timed[i]++); });
  for (std::size_t i = 0; i < script.size(); ++i) CHECK(timed[i] == script[i].size());
  return contest;
}

const Trial one{.seconds = 1};
const Trial two{.seconds = 2};
const Trial four{.seconds = 4};
const Trial wrong{.seconds = 0.5, .ratio = HUGE_VAL};
const Trial broken{.error = "refused"};

TEST_CASE("contest: the formula's choice stays unless it is beaten beyond noise, twice") {
  CHECK(contest_of({{one}}).winner == 0);
  CHECK(contest_of({{one}, {{.seconds = 0.98}}}).winner == 0);
  CHECK(contest_of({{two, one}, {one, one}}).winner == 0);
  const Contest beaten = contest_of({{four, two}, {two}, {one, one}});
  CHECK(beaten.winner == 2);
  CHECK(beaten.speedup == 2);
}

TEST_CASE("contest: a candidate that is ever wrong, or does not run, never wins") {
  CHECK(contest_of({{one}, {wrong}, {broken}}).winner == 0);
  const Contest flaky = contest_of({{four, four, four}, {one, wrong}, {two, two}});
  CHECK(flaky.winner == 2);
  CHECK(!flaky.trials[1].right());
  CHECK(contest_of({{wrong}, {four}, {two}}).winner == 2);
  CHECK(!contest_of({{broken}, {wrong}}).winner);
}

}  // namespace
}  // namespace shoal::command
