// A member's own part of a large product: cuBLAS on a GPU, and the system's BLAS on the host.
#pragma once

#include <complex>
#include <cstddef>

#include "port.hpp"

namespace shoal::detail::group {

/// A column-major matrix in the member's memory.
struct Block {
  std::byte* data = nullptr;
  Size ld = 1;
};

/// The m x n matrix C becomes alpha times something, plus beta C. With beta = 0 it is not read.
struct Update {
  Type type = Type::f64;
  Size m = 0;
  Size n = 0;
  std::complex<double> alpha;
  std::complex<double> beta;
  Block c;
};

struct Factor {
  Block block;
  Op op = Op::none;
};

/// Sizes are from 1 to INT32_MAX. The stream's context must be current.
class Blas {
 public:
  virtual ~Blas() = default;

  virtual void multiply(const Update& update, const Factor& a, const Factor& b, Size k,
                        Stream stream) const = 0;
  /// With alpha = 0, x is not read, and may be C.
  virtual void add(const Update& update, const Block& x, Stream stream) const = 0;
};

/// Opens the library at first use, or throws Error::Kind::unavailable.
const Blas& blas_for(Device device);

}  // namespace shoal::detail::group
