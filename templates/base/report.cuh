#pragma once

#include "base/arguments.cuh"
#include "base/intrinsics.cuh"

namespace shoal::device {

// Gives the caller the info of system k, in whichever ways were asked for.
SHOAL_DEVICE void report(const Arguments& arguments, Index k, int info) {
  if (arguments.info != nullptr) arguments.info[k] = info;
  if (arguments.failures != nullptr && info != 0) atomic_increment(arguments.failures);
}

// To an operand that has one entry a system.
template <class T>
SHOAL_DEVICE void report_number(const Operand& operand, Index k, T value) {
  static_cast<T*>(operand.data)[k * operand.stride] = value;
}

}  // namespace shoal::device
