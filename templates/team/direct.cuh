// The course of a team's kernel, for factors that need no pivots. Factors holds the matrix `a`, and has
//   int factor()       which returns info
//   void solve(x)      which turns K::rhs_width columns from B into X
// `send` stores what K::writes_factors asks for.
#pragma once

#include "team/rhs.cuh"

namespace shoal::device {

template <class K, class Factors, class Send>
SHOAL_DEVICE void factor_only(const Arguments& arguments, Send send) {
  const Share<K> share(arguments);
  Factors factors;
  form_matrix<K, K::op>(share, arguments, factors.a);
  send_info(share, arguments, factors.factor());
  send(share, arguments, factors);
}

template <class K, class Factors, class Send>
SHOAL_DEVICE void factor_and_solve(const Arguments& arguments, Send send) {
  Share<K> share(arguments);
  Rhs<K> rhs(share, arguments);
  Factors factors;
  form_matrix<K, K::op>(share, arguments, factors.a);
  // A single panel is loaded with the matrix, so that the team waits for memory only once.
  constexpr bool several = K::many_rhs || K::shares_matrix;
  Entries<K> x[K::rhs_width];
  if constexpr (!several) rhs.load(x);
  const int info = factors.factor();
  if constexpr (K::writes_factors) send(share, arguments, factors);
  do {
    if (rhs.at_first_panel()) send_info(share, arguments, info);
    if constexpr (several) rhs.load(x);
    factors.solve(x);
    rhs.send(x, info != 0);
  } while (rhs.next(share, arguments));
}

}  // namespace shoal::device
