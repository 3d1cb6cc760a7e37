// The words that the descriptors of all families are made of.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace shoal {

/// Element types. c64 is a pair of floats and c128 a pair of doubles.
enum class Type { f32, f64, c64, c128 };

/// What one operand holds: a Type, or int32_t.
enum class ElementType { f32, f64, c64, c128, i32 };

/// Whether to use a matrix, its transpose or its conjugate transpose.
enum class Op { none, transpose, adjoint };

enum class Side { left, right };
enum class Triangle { lower, upper };
/// A unit diagonal is taken to be ones, and is not read.
enum class Diagonal { non_unit, unit };

/// Without pivoting there is no `pivots` argument, and LU is safe only for matrices such as the diagonally
/// dominant ones.
enum class Pivoting { partial, none };

enum class Algorithm {
  automatic,     ///< The fastest of the others.
  cramer,        ///< Guarded Cramer's rule in one thread: n <= 3, no factors kept.
  unrolled,      ///< In one thread, while the matrix fits its registers.
  registers,     ///< In the registers of 2 to 32 lanes.
  block,         ///< By a whole block of threads.
  tiled,         ///< Products, and nothing else: tiles in shared memory.
  huard,         ///< Guarded Gauss-Huard elimination on the tensor cores: Gesv, with no factors kept.
  left_looking,  ///< In a warp's accumulators, with only L on chip: Getrf, Potrf and Posv in f64.
};

/// Where entry (i, j) of system k lies. `ld` defaults to packed; `stride` is given at launch (see Operand).
class Layout {
 public:
  enum class Kind { column_major, row_major, interleaved, pointers, shared };

  /// As an `ld`, leaves it to be given at launch too, so that one kernel serves them all.
  static constexpr std::int64_t open = INT64_MIN;

  /// Packed column-major.
  constexpr Layout() = default;

  /// p[k * stride + j * ld + i]; the stride defaults to ld * columns.
  static constexpr Layout column_major(std::optional<std::int64_t> ld = {}) {
    return {Kind::column_major, ld};
  }
  /// p[k * stride + i * ld + j]; the stride defaults to ld * rows.
  static constexpr Layout row_major(std::optional<std::int64_t> ld = {}) { return {Kind::row_major, ld}; }
  /// p[(j * ld + i) * stride + k]; the stride defaults to the batch count.
  static constexpr Layout interleaved(std::optional<std::int64_t> ld = {}) { return {Kind::interleaved, ld}; }
  /// p[k][j * ld + i], with the array of pointers in the device's memory too.
  static constexpr Layout pointers(std::optional<std::int64_t> ld = {}) { return {Kind::pointers, ld}; }
  /// p[j * ld + i] for every system. Inputs only.
  static constexpr Layout shared(std::optional<std::int64_t> ld = {}) { return {Kind::shared, ld}; }

  [[nodiscard]] constexpr Kind kind() const { return kind_; }
  [[nodiscard]] constexpr std::optional<std::int64_t> ld() const { return ld_; }

  friend constexpr bool operator==(const Layout&, const Layout&) = default;

 private:
  constexpr Layout(Kind kind, std::optional<std::int64_t> ld) : kind_(kind), ld_(ld) {}

  Kind kind_ = Kind::column_major;
  std::optional<std::int64_t> ld_;
};

/// CUDA C++ of the caller's that makes each system inside the kernel. It is code, and is trusted as such.
/// `source` defines a struct Data, which Arguments::data then gives, and these, where Element is the plan's
/// type:
///
///   Element matrix(const Data& data, long long system, int i, int j);
///   Element rhs(const Data& data, long long system, int i, int column);                 // if `rhs`
///   void consume(const Data& data, long long system, int i, int column, Element x);     // if `consume`
///
/// The plan takes no `a`. Factors go to Arguments::factors, in the layout that the descriptor gives for a.
struct Assembly {
  std::string source = {};      ///< At most 16 KiB. If it is empty, the matrix is read from memory.
  std::int64_t data_bytes = 0;  ///< sizeof(Data), at most 256.
  bool rhs = false;             ///< The plan then takes no b.
  bool consume = false;         ///< The plan then takes no x, and needs info.
};

// Options that several descriptors have:
//
//   shifted   The matrix is alpha I + beta A, and A is only read. Factors go to Arguments::factors, which is
//             laid out as a is, or is packed and column-major if a is shared.
//   masked    The plan takes Arguments::mask, and skips the systems for which it is 0.

}  // namespace shoal
