#pragma once

#include <cstddef>
#include <cstdint>

#include <shoal/shoal.hpp>

#include "problem/problem.hpp"

namespace shoal::bench {

/// Device memory that every case reuses.
class Arena {
 public:
  /// The whole takes less than this many times operand_bytes.
  static constexpr std::size_t operands = 11;
  /// Of what a Workload places in `work`.
  static constexpr std::size_t alignment = 256;

  explicit Arena(const Engine& engine, std::size_t bytes_an_operand = std::size_t{512} << 20);

  /// The least operand_bytes that hold a batch. A double, since it may not fit any integer.
  static double bytes_for(const generator::Problem& problem, std::int64_t batch);

  /// The largest batch that it holds.
  [[nodiscard]] std::int64_t room_for(const generator::Problem& problem) const;

  /// Twice operand_bytes of numbers that are uniform in (-1, 1), and so are random matrices of any order.
  [[nodiscard]] const double* random() const { return random_.data(); }

  /// Bytes read and written in a second by a copy of twice operand_bytes.
  double copy_bandwidth();

  /// Pushes `work` out of the L2 cache, and gives the host time to queue the runs that follow.
  void flush();

  const detail::Backend& backend;
  const std::size_t operand_bytes;
  const std::int64_t max_batch;
  Buffer<std::byte> work;  // a workload's operands, a copy of each input, and their arrays of pointers
  Buffer<std::int32_t> info;

 private:
  Buffer<double> random_;
  Buffer<std::byte> spare_;
};

}  // namespace shoal::bench
