// Picks the winner among a problem's candidates, of which the first is the formula's choice.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ratios.hpp"

namespace shoal::command {

struct Trial {
  double seconds = 0;
  double ratio = 0;
  int registers = 0;
  std::string error = {};  // why it did not run

  [[nodiscard]] bool right() const { return error.empty() && ratio < reference::ratio_limit; }
};

struct Contest {
  std::vector<Trial> trials;
  std::optional<std::size_t> winner = {};  // none if no candidate was right
  std::optional<double> speedup = {};      // over the formula's choice, if that was right
};

/// The formula's choice wins unless another is right and faster beyond noise, and again when the two are
/// timed a second time. A trial keeps its first time, and the worse of its ratios.
Contest hold_contest(std::size_t candidates, const std::function<Trial(std::size_t)>& time);

}  // namespace shoal::command
