#pragma once

#include "problem/problem.hpp"

namespace shoal::generator::triangular {

inline constexpr std::string_view diagonals[] = {"non-unit", "unit"};
inline constexpr auto side = word_field<Side>("side", words::sides);
inline constexpr auto diagonal = word_field<Diagonal>("diagonal", diagonals);

extern const Operation trsm;

}  // namespace shoal::generator::triangular
