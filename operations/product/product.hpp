#pragma once

#include "problem/problem.hpp"

namespace shoal::generator::product {

inline constexpr auto k = size_field("k");
inline constexpr auto op_a = word_field<Op>("op_a", words::ops);
inline constexpr auto op_b = word_field<Op>("op_b", words::ops);
inline constexpr auto y = layout_field("y");
inline constexpr auto c = layout_field("c");

extern const Operation gemv;
extern const Operation gemm;

}  // namespace shoal::generator::product
