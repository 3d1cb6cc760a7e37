// cuSOLVER's batched routines for eigenvalues and singular values.
#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include <cusolverDn.h>
#include <fmt/format.h>

#include "peer.hpp"

namespace shoal::bench {

inline void check_cusolver(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw std::runtime_error(fmt::format("cuSOLVER returned status {}", static_cast<int>(status)));
}

inline cublasFillMode_t triangle_of(const generator::Problem& problem) {
  return problem[generator::field::triangle] == Triangle::lower ? CUBLAS_FILL_MODE_LOWER
                                                                : CUBLAS_FILL_MODE_UPPER;
}

/// Device memory that only grows, so that the runs after the first allocate nothing.
class Room {
 public:
  explicit Room(const Engine& engine) : engine_(engine) {}

  std::byte* of(std::size_t bytes);

 private:
  const Engine& engine_;
  std::optional<Buffer<std::byte>> buffer_;
};

class CusolverSpectral {
 public:
  explicit CusolverSpectral(const Engine& engine) : work_(engine), spare_u_(engine), spare_v_(engine) {}

  /// None unless the problem is a packed, column-major syev or gesvd.
  std::vector<Solver> solvers(cusolverDnHandle_t handle, const generator::Problem& problem);

 private:
  Room work_;
  Room spare_u_;  // for vectors that a routine makes and the problem has no place for
  Room spare_v_;
};

}  // namespace shoal::bench
