#pragma once

#include <shoal/qr.hpp>

#include "problem/problem.hpp"

namespace shoal::generator::qr {

inline constexpr std::string_view mode_words[] = {"thin", "full", "r"};
inline constexpr auto mode = word_field<QrMode>("mode", mode_words);
inline constexpr auto q = layout_field("q");
inline constexpr auto r = layout_field("r");
inline constexpr auto tau = layout_field("tau");
inline constexpr auto discard = flag_field("discard");

extern const Operation geqrf;
extern const Operation gels;
extern const Operation qr;

}  // namespace shoal::generator::qr
