// Calls a routine of LAPACK or of ScaLAPACK. The two take the same arguments, but for how a matrix is given.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>

#include "routines.hpp"

namespace shoal::large {

/// A workspace and its length. The routine is first asked how long it must be.
enum class Work { elements, reals, integers };

/// Fortran takes each by its address.
struct Argument {
  enum class Kind { letter, number, array, matrix, work };

  Argument(char value) : kind(Kind::letter), letter(value) {}
  Argument(Index value) : kind(Kind::number), number(value) {}
  Argument(void* value) : kind(Kind::array), array(value) {}
  Argument(const Part& value) : kind(Kind::matrix), matrix(&value) {}
  Argument(Work value) : kind(Kind::work), work(value) {}

  Kind kind;
  char letter = 0;
  Index number = 0;
  void* array = nullptr;
  const Part* matrix = nullptr;
  Work work = Work::elements;
};

/// Collective. `routine` lacks its prefix, which follows from `a` and from whether there is a BLACS
/// `context`. The arguments lack `info`, which is returned.
Index call_fortran(const detail::SharedLibrary& library, std::optional<int> context, const Part& a,
                   const std::string& routine, std::initializer_list<Argument> arguments);

/// Refuses a matrix if `copies` of a rank's part have more entries than the host's libraries can index.
void check_indices_fit(const Part& a, Index copies = 1);

}  // namespace shoal::large
