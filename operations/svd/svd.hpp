#pragma once

#include <shoal/svd.hpp>

#include "problem/problem.hpp"

namespace shoal::generator::svd {

inline constexpr std::string_view vector_words[] = {"none", "thin", "full"};
inline constexpr auto vectors = word_field<SingularVectors>("vectors", vector_words);
/// Here the usual side is the right, as in SciPy.
inline constexpr FieldOf<Side> side{
    {"side", Field::Kind::word, static_cast<int>(Side::right), {"side", words::sides}}};
inline constexpr auto stretch = flag_field("stretch");
inline constexpr auto rotation = flag_field("rotation");
inline constexpr auto s = layout_field("s");
inline constexpr auto u = layout_field("u");
inline constexpr auto p = layout_field("p");

extern const Operation gesvd;
extern const Operation polar;
extern const Operation pinv;
extern const Operation gelss;

}  // namespace shoal::generator::svd
