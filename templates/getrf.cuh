// getrf: A = P L U in place, with LAPACK's pivots and info.
//
// A team of K::lanes threads holds each system; lane l loads the rows l, l + lanes, ...
#pragma once

#include "lu.cuh"
#include "transfer.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrf(const Arguments& arguments) {
  const Block<K> block(arguments);
  Lu<K, 0> lu;
  receive_matrix<K>(MatrixAccess<K>(block, arguments.a), lu.rows, lu.a);
  send_info(block, arguments, lu.factor());
  send_factors(block, arguments, lu);
}

}  // namespace shoal::device
