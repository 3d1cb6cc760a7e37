// The operations of LU, and the fields that only they have.
#pragma once

#include "dense/dense.hpp"

namespace shoal::generator::lu {

inline constexpr std::string_view pivotings[] = {"partial", "none"};
inline constexpr auto pivoting = word_field<Pivoting>("pivoting", pivotings);
inline constexpr auto rcond = flag_field("rcond");
inline constexpr auto equilibrate = flag_field("equilibrate");
inline constexpr auto logarithm = flag_field("logarithm");

extern const Operation gesv;
extern const Operation getrf;
extern const Operation getrs;
extern const Operation inverse;
extern const Operation getri;
extern const Operation det;

Dense describe(const Problem& problem);

inline bool exchanges_rows(const Problem& problem) { return problem[pivoting] == Pivoting::partial; }

/// Whether it works the inverse out, if only for its norm.
inline bool forms_inverse(const Dense& dense) { return dense.inverts() || dense.problem[rcond]; }

}  // namespace shoal::generator::lu
