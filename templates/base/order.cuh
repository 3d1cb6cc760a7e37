// Two ways to put a few values in order without a run-time index into the registers.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

// Where value(j) goes in ascending order.
template <int N, class Value>
SHOAL_DEVICE int place_in_order(Value value, int j) {
  const auto own = value(j);
  int place = 0;
  SHOAL_UNROLL_BY(N <= 32 ? N : 8)
  for (int i = 0; i < N; ++i) place += i < j ? value(i) <= own : value(i) < own;
  return place;
}

// order(j) must put the items j and j + 1 in order.
template <int N, class Order>
SHOAL_DEVICE void sort_by_neighbours(Order order) {
  SHOAL_UNROLL
  for (int round = 0; round < N; ++round) {
    SHOAL_UNROLL
    for (int j = round % 2; j + 1 < N; j += 2) order(j);
  }
}

template <class Number>
SHOAL_DEVICE void exchange_if(bool wanted, Number& x, Number& y) {
  const Number old = x;
  x = pick(wanted, y, old);
  y = pick(wanted, old, y);
}

}  // namespace shoal::device
