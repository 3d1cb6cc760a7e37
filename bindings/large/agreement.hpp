// Ways for ranks to reach one view, so that they all take the same branch.
#pragma once

#include <exception>
#include <functional>
#include <string_view>
#include <vector>

#include <shoal/large.hpp>

namespace shoal::large {

/// Every rank's numbers, in the order of the ranks.
std::vector<Index> from_all(const Ranks& ranks, const std::vector<Index>& own);

/// Refuses numbers that differ between ranks.
void check_same(const Ranks& ranks, std::string_view what, const std::vector<Index>& own);

/// The least of the ranks' positive numbers, or 0.
Index first_fault(const Ranks& ranks, Index own);

/// Gives every rank all of the values, where each has its own and zeros for the rest.
void merge(const Ranks& ranks, std::vector<Value>& values);

/// Lets a rank whose local step failed go on sending and receiving, until all can learn of it.
class HeldFault {
 public:
  /// Does nothing once a step has failed.
  void attempt(const std::function<void()>& step);
  void raise_together(const Ranks& ranks) const;

 private:
  std::exception_ptr fault_;
};

}  // namespace shoal::large
