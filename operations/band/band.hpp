#pragma once

#include <shoal/band.hpp>

#include "problem/problem.hpp"

namespace shoal::generator::band {

inline constexpr std::string_view storage_words[] = {"compact", "lapack"};

inline constexpr auto kl = number_field("kl", 0);
inline constexpr auto ku = number_field("ku", 0);
inline constexpr auto storage = word_field<BandStorage>("storage", storage_words);
inline constexpr auto periodic = flag_field("periodic");
inline constexpr auto lines = number_field("lines", 1);
inline constexpr auto count = number_field("count", 1);
inline constexpr auto factors = layout_field("factors");

extern const Operation gtsv;
extern const Operation gttrf;
extern const Operation gttrs;
extern const Operation gbsv;
extern const Operation gbtrf;
extern const Operation gbtrs;
extern const Operation btsv;

/// The band that elimination sees. That of a periodic matrix has two diagonals on each side.
struct Band {
  explicit Band(const Problem& problem)
      : below(problem.has(kl)     ? static_cast<int>(problem[kl])
              : problem[periodic] ? 2
                                  : 1),
        above(problem.has(ku) ? static_cast<int>(problem[ku]) : below),
        spare_rows(problem[storage] == BandStorage::lapack ? below : 0) {}

  [[nodiscard]] int width() const { return below + above + 1; }
  [[nodiscard]] int factor_rows() const { return below + width(); }

  int below;
  int above;
  int spare_rows;  // above the band, where it is stored
};

/// Whether the operation takes factors in place of a matrix.
inline bool takes_factors(const Problem& problem) {
  return &problem.operation() == &gttrs || &problem.operation() == &gbtrs;
}

}  // namespace shoal::generator::band
