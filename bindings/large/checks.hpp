// What the libraries leave unchecked: the operands, their range, and pivots that are only rounding error.
// Every function gives the same outcome on every rank.
#pragma once

#include <string_view>
#include <vector>

#include "part.hpp"

namespace shoal::large {

void check_square(std::string_view operation, const Part& a);
/// B must have A's grid, type and rows.
void check_sides(const Part& a, const Part& b);

/// The largest real or imaginary part. It is infinite if one is not finite.
double largest_part(const Part& a, bool lower_only = false);
/// The same, but refuses a matrix that is not finite, on which some of the libraries' loops do not end.
double largest_finite_part(std::string_view operation, const Part& a, bool lower_only = false);

/// Divides the matrix by a power of two if squares of its entries could overflow or underflow, and returns
/// that exponent, or 0.
int bring_into_range(const Part& a, double largest);
/// Multiplies by a power of two.
void scale(const Part& a, int exponent, bool upper_only = false);

// Each takes the library's factors and returns the column at fault, counted from 1, or 0.
Index singular_column(const Part& lu);
Index indefinite_column(const Part& factor, const std::vector<Value>& diagonal_of_a, Index info);
Index dependent_column(const Part& qr);

}  // namespace shoal::large
