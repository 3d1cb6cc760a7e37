// getrs by a block: solves op(A) X = B from the factors and pivots of A = P L U, as lu/getrs.cuh does.
//
// The factors are copied on chip if K::strip says so, and are otherwise read where they lie.
#pragma once

#include "block/rhs.cuh"
#include "block/substitution.cuh"
#include "lu/origins_block.cuh"
#include "operands/op.cuh"

namespace shoal::device {

template <class K>
SHOAL_DEVICE void getrs_block(const Arguments& arguments) {
  using T = typename K::Element;
  const Block<K> block;
  const auto stored = read_only_matrix(block, arguments);
  int* const origins = origins_in(block);
  Divisor<T>* const divisors = divisors_in<typename K::Diagonal>(block);
  find_origins(block, arguments, origins);
  const bool valid = first_invalid_pivot(block, arguments) == 0;
  await_entries<K>();
  const Applied<K::op, decltype(stored)> factors{stored};
  const auto diagonal = share_diagonal(block, factors, divisors);
  // Every entry of X is divided by one of these.
  for (int i = block.thread; !valid && i < K::n; i += K::threads)
    divisors[i] = Divisor<T>::in_range(not_a_number<T>());
  BlockRhs<K> rhs(block, arguments);
  do {
    if constexpr (K::op == Op::none) {
      rhs.fetch(origins);
      await_entries<K>();
      substitute_down(block, factors, UnitDiagonal{}, NoExchanges{}, rhs.strip());
      substitute_up(block, factors, diagonal, rhs.strip());
      rhs.store(false);
    } else {
      rhs.fetch();
      await_entries<K>();
      substitute_down(block, factors, diagonal, NoExchanges{}, rhs.strip());
      substitute_up(block, factors, UnitDiagonal{}, rhs.strip());
      rhs.store(false, origins);
    }
  } while (rhs.next());
}

}  // namespace shoal::device
