// The data that kernels are timed on, by the benchmark and by `shoal tune`. All work is on the default
// stream.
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
  /// The whole takes less than this many times operand_bytes.
  static constexpr std::size_t operands = 9;

  explicit Arena(const Engine& engine, std::size_t bytes_an_operand = std::size_t{512} << 20);

  /// The least operand_bytes that hold a batch. A double, since it may not fit any integer.
  static double bytes_for(const generator::Problem& problem, std::int64_t batch);

  /// Twice operand_bytes: matrices, then right-hand sides.
  [[nodiscard]] const std::byte* random(Type type) const;

  /// Bytes read and written in a second by a copy of twice operand_bytes.
  double copy_bandwidth();

  const detail::Backend& backend;
  const std::size_t operand_bytes;
  const std::int64_t max_batch;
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
  const detail::Backend* backend = nullptr;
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
  Matrices b;  // never written; a product's second factor
  Matrices x;  // the output
  std::int32_t* pivots = nullptr;
  std::int32_t* info = nullptr;

  [[nodiscard]] Arguments arguments() const;
  /// Some consecutive systems, as a batch to run.
  [[nodiscard]] Batch part(std::int64_t first, std::int64_t systems) const;
};

/// The problem that a workload runs on random matrices to make a getrs's factors, or triangles whose
/// solutions do not overflow.
std::optional<generator::Problem> preparation_for(const generator::Problem& problem);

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
  void wipe() const;

  Arena& arena_;
  std::vector<Batch> batches_;
  int repeats_;
};

}  // namespace shoal::bench
