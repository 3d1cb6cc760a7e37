#pragma once

#include "problem/problem.hpp"

namespace shoal::generator::qr {

extern const Operation geqrf;
extern const Operation gels;

}  // namespace shoal::generator::qr
