// What the user's functions may count on, on either back end.
#pragma once

#include "base/scalar.cuh"

namespace shoal::device {

template <class Real>
SHOAL_DEVICE Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
  return a + -b;
}

template <class Real>
SHOAL_DEVICE Complex<Real> operator*(Real a, Complex<Real> b) {
  return b * a;
}

}  // namespace shoal::device

#ifdef __CUDACC__
#define M_PI 3.14159265358979323846
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#else
// NOLINTBEGIN(bugprone-reserved-identifier,modernize-deprecated-headers): CUDA has these names, and globally
#include <math.h>

#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline

template <class T>
T __ldg(const T* address) {
  return *address;
}
// NOLINTEND(bugprone-reserved-identifier,modernize-deprecated-headers)

template <class A, class B>
auto min(A a, B b) {
  return b < a || isnan(a) ? b : a;
}
template <class A, class B>
auto max(A a, B b) {
  return a < b || isnan(a) ? b : a;
}
template <class Real>
Real rsqrt(Real x) {
  return 1 / sqrt(x);
}

// A launch's threads run one at a time.
// NOLINTBEGIN(readability-identifier-naming)
template <class T, class Value>
T atomicAdd(T* address, Value value) {
  const T old = *address;
  *address = old + value;
  return old;
}
template <class T, class Value>
T atomicMax(T* address, Value value) {
  static_assert(T{1} / 2 == 0, "CUDA has atomicMax only for integers");
  const T old = *address;
  *address = max<T, T>(old, value);
  return old;
}
// NOLINTEND(readability-identifier-naming)
#endif
