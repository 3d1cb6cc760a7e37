#pragma once

#include <cstddef>
#include <cstdint>

#include <shoal/shoal.hpp>

#include "problem/problem.hpp"

namespace shoal::bench {

/// Device memory that every case reuses. Its numbers are uniform in (-1, 1), and so are random matrices of
/// any order in any layout.
class Arena {
 public:
  /// The whole takes less than this many times operand_bytes.
  static constexpr std::size_t operands = 11;

  explicit Arena(const Engine& engine, std::size_t bytes_an_operand = std::size_t{512} << 20);

  /// The least operand_bytes that hold a batch. A double, since it may not fit any integer.
  static double bytes_for(const generator::Problem& problem, std::int64_t batch);

  /// The largest batch that it holds.
  [[nodiscard]] std::int64_t room_for(const generator::Problem& problem) const;

  /// Twice operand_bytes: matrices, then right-hand sides.
  [[nodiscard]] const std::byte* random(Type type) const;

  /// Bytes read and written in a second by a copy of twice operand_bytes.
  double copy_bandwidth();

  const detail::Backend& backend;
  const std::size_t operand_bytes;
  const std::int64_t max_batch;
  Buffer<std::byte> work;  // A, then X
  Buffer<std::byte> factors;
  Buffer<std::byte> dominant;   // random matrices with a large diagonal
  Buffer<std::int32_t> pivots;  // or tau
  Buffer<double> reals;         // one for each system
  Buffer<std::int32_t> info;
  Buffer<void*> pointers;  // max_batch each for A, B, X and tau

 private:
  Buffer<float> floats_;
  Buffer<double> doubles_;
};

}  // namespace shoal::bench
