#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include <shoal/engine.hpp>

#include "terms.hpp"

namespace shoal::test {

/// Where the systems of a batch of mixed orders lie.
struct Mixture {
  /// The systems follow each other, or lie in any order with gaps. The problem's n is 0.
  Mixture(const Problem& problem, std::vector<std::int32_t> of_systems, Random& random);

  /// What to plan with. It refers to this.
  [[nodiscard]] MixedBatch lists() const;

  std::vector<std::int32_t> orders;
  std::map<generator::Places, std::vector<std::int64_t>> offsets;  // in elements
  std::set<generator::Places> told;                                // to the plan
};

/// The problem that one system of a mixed batch would have alone.
Problem of_order(const Problem& problem, Index order);

}  // namespace shoal::test
