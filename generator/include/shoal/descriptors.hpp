// What to solve: everything that a kernel is specialised to. Write descriptors with designated initialisers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

namespace shoal {

/// Element types. c64 is a pair of floats and c128 a pair of doubles.
enum class Type { f32, f64, c64, c128 };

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
  automatic,  ///< The fastest of the others.
  cramer,     ///< Guarded Cramer's rule in one thread: n <= 3, no factors kept.
  unrolled,   ///< In one thread, while the matrix fits its registers.
  registers,  ///< In the registers of 2 to 32 lanes.
  block,      ///< By a whole block of threads.
  tiled,      ///< Products, and nothing else: tiles in shared memory.
};

/// Where entry (i, j) of system k lies. `ld` defaults to packed; `stride` is given at launch (see Operand).
class Layout {
 public:
  enum class Kind { column_major, row_major, interleaved, pointers, shared };

  /// Packed column-major.
  constexpr Layout() = default;

  /// p[k * stride + j * ld + i]; the stride defaults to ld * columns.
  static constexpr Layout column_major(std::optional<std::int64_t> ld = {}) {
    return {Kind::column_major, ld};
  }
  /// p[k * stride + i * ld + j]; the stride defaults to ld * rows.
  static constexpr Layout row_major(std::optional<std::int64_t> ld = {}) { return {Kind::row_major, ld}; }
  /// p[(j * rows + i) * stride + k]; the stride defaults to the batch count.
  static constexpr Layout interleaved() { return {Kind::interleaved, {}}; }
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

/// Solves A X = B by factoring and solving in one kernel.
/// Takes a, b, x and info (optional where x is not b), optionally failures, and pivots if factors are kept.
struct Gesv {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  bool keep_factors = false;     ///< As LAPACK's gesv: LU over A, and pivots. Otherwise A is only read.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;
  bool rcond = false;  ///< Whether it also takes and writes Arguments::rcond.
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
  /// Scales rows and columns by powers of two first, as LAPACK's gesvx does. rcond is then the scaled
  /// matrix's.
  bool equilibrate = false;
};

/// Factors A = P L U in place. Takes a and pivots, and optionally info and failures.
struct Getrf {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;
  bool rcond = false;  ///< Whether it also takes and writes Arguments::rcond.
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
};

/// Solves op(A) X = B from the factors that Getrf or LAPACK stored. Takes a, pivots, b and x.
struct Getrs {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Op op = Op::none;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;  ///< As the factors were made.
  bool masked = false;
};

/// X = inv(A), by factoring and inverting in one kernel. X may be A.
/// Takes a, x and info (optional where x is not a), and optionally failures.
struct Inverse {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  std::optional<Layout> x = {};  ///< Follows a unless given.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;
  bool rcond = false;  ///< Whether it also takes and writes Arguments::rcond.
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
};

/// X = inv(A) from the factors that Getrf or LAPACK stored. X may take their place.
/// Takes a, pivots, x and info (optional where x is not a), and optionally failures.
struct Getri {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  std::optional<Layout> x = {};  ///< Follows a unless given.
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;  ///< As the factors were made.
};

/// The determinant of A, which is only read. Takes a and det, and optionally info and failures.
struct Det {
  Type type = Type::f64;
  std::int64_t n = 0;
  Layout a = {};
  bool logarithm = false;  ///< Whether it takes sign and logarithm instead of det.
  Algorithm algorithm = Algorithm::automatic;
};

/// Factors a Hermitian positive definite A in place, as L L' or U' U.
/// Takes a, and optionally info and failures.
struct Potrf {
  Type type = Type::f64;
  std::int64_t n = 0;
  Triangle triangle = Triangle::lower;  ///< The other is neither read nor written.
  Layout a = {};
  Algorithm algorithm = Algorithm::automatic;
};

/// Solves A X = B from the factor that Potrf or LAPACK stored. Takes a, b and x.
struct Potrs {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Triangle triangle = Triangle::lower;  ///< The other is not read.
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
  bool masked = false;
};

/// Solves A X = B for a Hermitian positive definite A, by factoring and solving in one kernel.
/// Takes a, b, x and info (optional where x is not b), and optionally failures.
struct Posv {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Triangle triangle = Triangle::lower;  ///< The other is neither read nor written.
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  bool keep_factors = false;     ///< As LAPACK's posv: the factor over A. Otherwise A is only read.
  Algorithm algorithm = Algorithm::automatic;
  bool shifted = false;
  bool masked = false;
  Assembly assembly = {};
};

/// Factors an m x n A = Q R in place, for m >= n, into R and LAPACK's reflectors.
/// Takes a and tau, and optionally info, which is always 0.
struct Geqrf {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  Layout a = {};
  Algorithm algorithm = Algorithm::automatic;
};

/// Least squares for an m x n A, m >= n, by factoring and solving in one kernel. As in LAPACK, B and X are
/// both m x nrhs: X has the solution in its first n rows, and below them entries with the residual's norm.
/// Takes a, b, x and info (optional where x is not b), optionally failures, and tau if factors are kept.
struct Gels {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  bool keep_factors = false;     ///< Leaves what Geqrf would. Otherwise A is only read.
  Algorithm algorithm = Algorithm::automatic;
};

/// Solves op(A) X = alpha B, or on the right X op(A) = alpha B, for a triangular A of order n. B and X are
/// n x nrhs, or on the right nrhs x n. Takes a, b and x, and optionally alpha.
struct Trsm {
  Type type = Type::f64;
  std::int64_t n = 0;
  std::int64_t nrhs = 1;
  Side side = Side::left;
  Triangle triangle = Triangle::lower;  ///< Of A as it is stored. The other is not read.
  Op op = Op::none;
  Diagonal diagonal = Diagonal::non_unit;
  Layout a = {};
  Layout b = {};
  std::optional<Layout> x = {};  ///< Follows b unless given.
  Algorithm algorithm = Algorithm::automatic;
};

/// y = alpha op(A) x + beta y, where A is m x n and a vector is a matrix of one column.
/// Takes a, x and y, and optionally alpha and beta.
struct Gemv {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  Op op = Op::none;
  Layout a = {};
  Layout x = {};
  Layout y = {};
};

/// C = alpha op(A) op(B) + beta C, where op(A) is m x k and op(B) is k x n.
/// Takes a, b and c, and optionally alpha and beta.
struct Gemm {
  Type type = Type::f64;
  std::optional<std::int64_t> m = {};  ///< Follows n unless given.
  std::int64_t n = 0;
  std::optional<std::int64_t> k = {};  ///< Follows n unless given.
  Op op_a = Op::none;
  Op op_b = Op::none;
  Layout a = {};
  Layout b = {};
  Layout c = {};
};

/// Any of the above. Later releases add alternatives.
using Descriptor =
    std::variant<Gesv, Getrf, Getrs, Trsm, Gemv, Gemm, Inverse, Getri, Det, Potrf, Potrs, Posv, Geqrf, Gels>;

}  // namespace shoal
