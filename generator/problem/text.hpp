// The text form of a problem: `OPERATION TYPE n=N [KEY=VALUE...]`, in any letter case.
//
//   getrs c128 n=6 nrhs=2 op=adjoint a=row-major:8 b=interleaved x=pointers algorithm=registers
//   gesv f32,f64 n=2..8,12 keep_factors=true
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "problem/problem.hpp"

namespace shoal::generator {

inline constexpr std::size_t max_expansion = 100'000;

/// Exactly one problem. Errors name the word at fault.
Problem parse_problem(std::string_view text);

/// That of a batch of mixed orders, whose text needs no n.
Problem parse_mixed_problem(std::string_view text);

/// The same problem for such a batch, still to be checked. Refuses an operation that takes none.
Problem as_mixed(Problem problem);

/// Every combination of the lists (`f32,f64`) and ranges (`n=2..8,12`) in the text; at most max_expansion.
std::vector<Problem> parse_problems(std::string_view text);

/// The shortest text that parses back to the problem.
std::string to_text(const Problem& problem);

/// What to_text gave, less the source of an assembly, for messages and labels.
std::string abbreviated(std::string_view text);

/// The names of those for which a condition holds, as a list in a sentence.
std::string operations_where(const std::function<bool(const Operation&)>& holds);

Algorithm parse_algorithm(std::string_view word);

std::string_view name(Type type);
std::string_view name(Op op);
std::string_view name(Triangle triangle);
std::string_view name(Algorithm algorithm);
std::string_view name(Layout::Kind kind);

}  // namespace shoal::generator
