#include "block/regions.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

namespace shoal::generator {

RegionPlan lay_out(std::vector<Region> regions, int start) {
  std::ranges::stable_sort(regions, std::greater<>(), &Region::alignment);
  RegionPlan plan{.members = {}, .end = round_up(start, 16)};
  for (const Region& region : regions) {
    plan.members += fmt::format("  struct {} {{ static constexpr int offset = {}, bytes = {}; }};\n",
                                region.name, plan.end, region.bytes);
    plan.end += region.bytes;
  }
  plan.end = round_up(plan.end, 16);
  return plan;
}

}  // namespace shoal::generator
