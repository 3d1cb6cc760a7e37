#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "instruments.hpp"

namespace shoal::bench {

/// After one run to warm up.
inline double median_seconds(const detail::Backend& backend, int repeats,
                             const std::function<void(int)>& prepare, const std::function<void(int)>& work) {
  std::vector<double> seconds = Instruments(backend).time(repeats + 1, prepare, work);
  std::sort(seconds.begin() + 1, seconds.end());
  return seconds[1 + repeats / 2];
}

}  // namespace shoal::bench
