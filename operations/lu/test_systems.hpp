// The kernels and the systems that several of LU's tests draw.
#pragma once

#include "catalogue.hpp"
#include "lu/lu.hpp"
#include "verify.hpp"

namespace shoal::test {

namespace lu = generator::lu;
using lu::exchanges_rows;

inline bool factors(const Problem& problem) { return lu::describe(problem).factors; }
inline bool writes_factors(const Problem& problem) { return lu::describe(problem).writes_factors(); }
inline bool solves(const Problem& problem) { return lu::describe(problem).solves(); }
inline bool inverts(const Problem& problem) { return lu::describe(problem).inverts(); }
inline bool reads_pivots(const Problem& problem) { return !factors(problem) && exchanges_rows(problem); }

/// LAPACK's gesv, getrf or getrs.
bool is_plain(const Problem& problem);

/// The kernels of those in which each system has an a and a b of its own.
Recipes plain_kernels();
Recipes plain_kernels(const Wanted& wanted);
Recipes plain_of_order(Index n);

/// A getrs or a getri is given LAPACK's factors instead of the reference's.
System with_lapack_factors(const Problem& problem, System system);

/// And LAPACK's info, pivots and factors are expected. Elimination must make no rounding error.
System with_lapack_answer(const Problem& problem, System system);

/// A getrs or a getri is given pivots that no getrf writes.
System with_junk_pivots(const Problem& problem, System system, const std::vector<std::int32_t>& pivots);
System with_junk_pivots(const Problem& problem, Random& random);

/// At every step of elimination, each entry is zero or has |re| + |im| = 1: the arithmetic is exact, and
/// nearly every pivot is one of several equals. `defects` columns are combinations of the others.
Matrix tied_matrix(const Problem& problem, Index defects, Random& random);
/// With a solution of whole numbers, and LAPACK's answer.
System tied_system(const Problem& problem, Index defects, Random& random);

/// A tied matrix scaled into the subnormal numbers, or to their edge.
System subnormal(const Problem& problem, Random& random);

/// The identity of order n with `block` at any place on its diagonal.
Matrix embedded(const Matrix& block, Index n, Random& random);

/// matrix_t() with the solution scale * (1, 2, 3), and in later columns solutions that differ from it and
/// from each other.
System system_t(Index columns, Index scale);

}  // namespace shoal::test
