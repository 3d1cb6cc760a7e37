// Where the operands of one call lie on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <shoal/shoal.hpp>

#include "matrix.hpp"
#include "problem/signature.hpp"

namespace shoal::bench {

/// One operand of a batch.
struct Matrices : generator::Shape {
  const detail::Backend* backend = nullptr;
  std::int64_t batch = 0;
  std::byte* data = nullptr;
  void** pointers = nullptr;  // to each system, packed or not, once point_at_systems has filled them in

  [[nodiscard]] bool shared() const { return layout.kind() == Layout::Kind::shared; }
  /// Whether a call with the usual scalars reads it.
  [[nodiscard]] bool is_input() const { return read && !scaled_by_beta; }
  [[nodiscard]] std::int64_t ld() const;
  /// The elements of one system, with its padding.
  [[nodiscard]] std::int64_t extent() const;
  [[nodiscard]] std::size_t system_bytes() const { return extent() * generator::element_bytes(element); }
  [[nodiscard]] std::size_t bytes() const { return (shared() ? 1 : batch) * system_bytes(); }
  [[nodiscard]] Operand operand() const;

  [[nodiscard]] reference::Matrix download(std::int64_t k) const;
  /// System k gets matrices[k % matrices.size()].
  void fill(std::span<const reference::Matrix> matrices) const;
  void point_at_systems() const;
};

struct Batch {
  generator::Problem problem;
  std::int64_t count = 0;
  std::vector<Matrices> operands = {};  // those of the problem's signature
  std::int32_t* info = nullptr;         // even if the problem has none
  bool has_info = false;
  std::int64_t lines = 1;  // the entries of info for each member of the batch

  /// The shapes, in no place yet.
  static Batch unplaced(const generator::Problem& problem, std::int64_t count,
                        const detail::Backend* backend = nullptr);

  /// By its name in Arguments. Null if the problem lacks it.
  [[nodiscard]] const Matrices* find(std::string_view name) const;
  /// The problem must have it.
  const Matrices& operator[](std::string_view name) const;

  [[nodiscard]] Arguments arguments() const;
  /// Some consecutive systems, as a batch to run.
  [[nodiscard]] Batch part(std::int64_t first, std::int64_t systems) const;
  /// The bytes that a system must move.
  [[nodiscard]] double bytes_per_system() const;
};

/// Fills device memory with copies of its first `period` bytes.
void repeat(const detail::Backend& backend, void* data, std::size_t period, std::size_t bytes);

}  // namespace shoal::bench
