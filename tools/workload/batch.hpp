// Where the operands of one call lie on the device.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <shoal/shoal.hpp>

#include "problem/problem.hpp"

namespace shoal::bench {

/// One operand of a batch.
struct Matrices {
  const detail::Backend* backend = nullptr;
  std::byte* data = nullptr;
  void** pointers = nullptr;  // to each system, packed or not
  Type type = Type::f64;
  Layout layout = {};
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t batch = 0;

  [[nodiscard]] bool shared() const { return layout.kind() == Layout::Kind::shared; }
  [[nodiscard]] std::int64_t ld() const { return generator::leading_dimension(layout, rows, columns); }
  /// The elements of one system, with its padding.
  [[nodiscard]] std::int64_t extent() const;
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] Operand operand() const;
  /// System k, packed and column-major.
  [[nodiscard]] std::vector<std::complex<double>> read(std::int64_t k) const;
  /// The same shape, at another place.
  [[nodiscard]] Matrices at(const std::byte* place) const;
  /// Fills in `pointers`.
  void point_at_systems() const;
};

/// An operand that the problem lacks is a nominal vector.
struct Batch {
  generator::Problem problem;
  std::int64_t count = 0;
  Matrices original = {};  // never written
  Matrices a = {};
  Matrices b = {};  // never written; a product's second factor
  Matrices x = {};  // the output: a solution, an inverse, a product, or a determinant or its sign
  Matrices tau = {};
  Matrices real = {};  // rcond, or a determinant's logarithm
  std::int32_t* pivots = nullptr;
  std::int32_t* info = nullptr;

  /// The shapes, in no place yet.
  static Batch unplaced(const generator::Problem& problem, std::int64_t count,
                        const detail::Backend* backend = nullptr);

  [[nodiscard]] Arguments arguments() const;
  /// Some consecutive systems, as a batch to run.
  [[nodiscard]] Batch part(std::int64_t first, std::int64_t systems) const;
  /// The bytes that a system must move.
  [[nodiscard]] double bytes_per_system() const;
};

}  // namespace shoal::bench
