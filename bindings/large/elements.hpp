// Elements in host memory, whose type is known only at run time.
#pragma once

#include <cstddef>
#include <span>

#include <shoal/large.hpp>

#include "problem/problem.hpp"
#include "problem/text.hpp"

namespace shoal::large {

using generator::real_type;
inline Index bytes_of(Type type) { return generator::element_bytes(type); }
inline bool is_real(Type type) { return !generator::is_complex(type); }
/// LAPACK's eps, which is half of the machine epsilon.
inline double unit_roundoff(Type type) { return real_type(type) == Type::f32 ? 0x1p-24 : 0x1p-53; }

void widen(Type type, const void* from, std::span<Value> to);
/// A real type takes the real parts.
void narrow(Type type, std::span<const Value> from, void* to);
void conjugate(Type type, void* elements, Index count);

/// In elements, from one row to the next and from one column to the next.
struct Steps {
  Index down = 1;
  Index across = 0;
};

void copy_entries(Type type, Index rows, Index columns, const void* from, Steps from_steps, void* to,
                  Steps to_steps);

}  // namespace shoal::large
