#include "contest.hpp"

#include <algorithm>

namespace shoal::command {
namespace {

constexpr double least_speedup = 1.03;

std::optional<std::size_t> fastest_right(const std::vector<Trial>& trials) {
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (trials[i].right() && (!best || trials[i].seconds < trials[*best].seconds)) best = i;
  }
  return best;
}

}  // namespace

Contest hold_contest(std::size_t candidates, const std::function<Trial(std::size_t)>& time) {
  std::vector<Trial> trials(candidates);
  for (std::size_t i = 0; i < candidates; ++i) trials[i] = time(i);
  const auto again = [&](std::size_t i) {
    const Trial second = time(i);
    trials[i].error = second.error;
    trials[i].ratio = std::max(second.ratio, trials[i].ratio);
    return second.seconds;
  };
  // A round is repeated only when one of its two has proved wrong.
  while (trials.front().right()) {
    const std::size_t best = *fastest_right(trials);
    if (trials.front().seconds <= least_speedup * trials[best].seconds) return {trials, 0, 1};
    const double formula = again(0);
    const double speedup = formula / again(best);
    if (!trials.front().right() || !trials[best].right()) continue;
    if (speedup > least_speedup) return {trials, best, speedup};
    return {trials, 0, 1};
  }
  return {trials, fastest_right(trials)};
}

}  // namespace shoal::command
