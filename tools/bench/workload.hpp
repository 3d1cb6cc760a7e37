// The data that Shoal and its peers are timed on.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <shoal/shoal.hpp>

#include "problem.hpp"

namespace shoal::bench {

/// Device memory that every case reuses. Its numbers are uniform in (-1, 1), and so are random matrices of
/// any order in any layout.
class Arena {
 public:
  static constexpr std::size_t operand_bytes = std::size_t{512} << 20;
  static constexpr std::int64_t max_batch = 1 << 24;

  explicit Arena(const Engine& engine);

  /// Twice operand_bytes: matrices, then right-hand sides.
  [[nodiscard]] const std::byte* random(Type type) const;

  /// Bytes read and written in a second by a copy of 1 GiB.
  double copy_bandwidth();

  Buffer<std::byte> work;  // A, then X
  Buffer<std::byte> factors;
  Buffer<std::int32_t> pivots;
  Buffer<std::int32_t> info;
  Buffer<void*> pointers;  // max_batch each for A, B and X

 private:
  Buffer<float> floats_;
  Buffer<double> doubles_;
};

/// One operand of a batch.
struct Matrices {
  std::byte* data = nullptr;
  void** pointers = nullptr;  // to each system, packed or not
  Type type = Type::f64;
  Layout layout;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t batch = 0;

  [[nodiscard]] std::int64_t ld() const { return generator::leading_dimension(layout, rows, columns); }
  /// The elements of one system, with its padding.
  [[nodiscard]] std::int64_t extent() const;
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] Operand operand() const;
  /// System k, packed and column-major.
  [[nodiscard]] std::vector<std::complex<double>> read(std::int64_t k) const;
  /// The same shape, at another place.
  [[nodiscard]] Matrices at(const std::byte* place) const;
};

struct Batch {
  generator::Problem problem;
  std::int64_t count = 0;
  Matrices original;  // never written
  Matrices a;
  Matrices b;  // never written
  Matrices x;
  std::int32_t* pivots = nullptr;
  std::int32_t* info = nullptr;

  [[nodiscard]] Arguments arguments() const;
};

/// A problem's batches. A large one fills the arena; small ones take turns in it, so that none is in the L2
/// cache.
class Workload {
 public:
  Workload(const Engine& engine, Arena& arena, const generator::Problem& problem,
           std::optional<std::int64_t> batch, int repeats);

  [[nodiscard]] std::int64_t batch() const { return batches_.front().count; }

  /// The bytes that a system must move.
  [[nodiscard]] double bytes_per_system() const;

  struct Timing {
    double seconds = 0;  // for one batch
    double worst_ratio = 0;
  };

  /// Times a solver, and checks what it left. An in-place one gets a fresh A, and B in X, before every run.
  [[nodiscard]] Timing time(const std::function<void(const Batch&)>& solver, bool in_place) const;

  /// Fills in every Matrices::pointers.
  void make_pointers() const;

 private:
  void restore() const;

  Arena& arena_;
  std::vector<Batch> batches_;
  int repeats_;
};

}  // namespace shoal::bench
