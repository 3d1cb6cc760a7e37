// One large dense matrix, on one GPU or spread over many. Another library does the arithmetic.
//
// Every rank must make the same calls in the same order, with the same sizes; only the accessors are local.
// An error is thrown on all ranks alike. One thread at a time may use a grid and its matrices.
#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <shoal/engine.hpp>
#include <shoal/error.hpp>
#include <shoal/large_ranks.hpp>
#include <shoal/types.hpp>

namespace shoal::large {

using Index = std::int64_t;
/// Holds an element of any type exactly.
using Value = std::complex<double>;

template <class T>
constexpr Type type_of() {
  if constexpr (std::is_same_v<T, float>) return Type::f32;
  if constexpr (std::is_same_v<T, std::complex<float>>) return Type::c64;
  if constexpr (std::is_same_v<T, std::complex<double>>) return Type::c128;
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, double> ||
                    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
                "an element is a float, a double, or a std::complex of either");
  return Type::f64;
}

enum class Library {
  cusolver,     ///< One GPU.
  cusolver_mp,  ///< A GPU for each rank.
  lapack,       ///< The host, in one process.
  scalapack,    ///< The host, over MPI.
};

/// Such as "cuSOLVERMp".
std::string_view name(Library library);

/// Opens a library, and gives its path. If it is missing, the error says what to install.
std::string locate(Library library);

struct GridOptions {
  /// Without an ordinal, the ranks of a machine take its GPUs in turn.
  Device device = Device::cuda();
  /// Defaults to cuSOLVERMp on several GPUs and cuSOLVER on one; on the host, to ScaLAPACK if there is MPI.
  std::optional<Library> library = {};
  /// Of the grid of ranks. It must divide their number.
  std::optional<int> rows = {};
  /// The order of the blocks that are dealt out to the ranks, at most 4,096.
  std::optional<int> block = {};
  /// The bytes that this rank's matrices and workspace may take.
  std::optional<std::int64_t> memory_cap = {};
};

class Site;
class Part;

/// The ranks, each with its device, and the library that they run. Copies and matrices keep it alive.
class Grid {
 public:
  /// This process alone.
  explicit Grid(const GridOptions& options = {});
  explicit Grid(std::shared_ptr<const Ranks> ranks, const GridOptions& options = {});

  [[nodiscard]] const Ranks& ranks() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] Library library() const;
  [[nodiscard]] int rows() const;
  [[nodiscard]] int columns() const;
  /// The bytes of the largest workspace that this rank has lent to the library.
  [[nodiscard]] std::int64_t workspace_bytes() const;

 private:
  friend class Matrix;
  std::shared_ptr<Site> site_;
};

/// A rectangle of a matrix that one rank holds.
struct Piece {
  Index row = 0;  ///< Of its first entry in the whole matrix.
  Index column = 0;
  Index rows = 0;
  Index columns = 0;
  std::span<Value> values = {};  ///< Packed and column-major.

  /// Calls `visit(i, j, value)`, with each entry's place in the whole matrix.
  template <class Visit>
  void for_each(Visit visit) const {
    Value* value = values.data();
    for (Index j = column; j < column + columns; ++j) {
      for (Index i = row; i < row + rows; ++i) visit(i, j, *value++);
    }
  }
};

/// Where a whole matrix is in host memory.
struct Whole {
  int root = 0;        ///< The rank that has it. The others' pointers are ignored.
  Layout layout = {};  ///< Column-major or row-major.
};

/// Lies in the memory of its grid's devices. A copy is deep, and so collective. The operations take their
/// matrices by value, since the libraries overwrite them: std::move saves the copy.
class Matrix {
 public:
  /// Zeros. Neither size may pass 2^31 - 1.
  Matrix(const Grid& grid, Type type, Index rows, Index columns);
  Matrix(const Matrix& other);
  Matrix(Matrix&& other) noexcept;
  Matrix& operator=(Matrix other) noexcept;
  ~Matrix();

  /// From `entry(i, j)`, whose result gives the type. Each rank calls it for its own entries.
  template <class Entry>
  static Matrix generate(const Grid& grid, Index rows, Index columns, Entry entry) {
    Matrix matrix(grid, type_of<std::decay_t<decltype(entry(rows, columns))>>(), rows, columns);
    matrix.fill([&](const Piece& piece) {
      piece.for_each([&](Index i, Index j, Value& value) { value = entry(i, j); });
    });
    return matrix;
  }

  template <class T>
  static Matrix scatter(const Grid& grid, Index rows, Index columns, const T* values,
                        const Whole& whole = {}) {
    Matrix matrix(grid, type_of<T>(), rows, columns);
    matrix.scatter_from(values, whole);
    return matrix;
  }

  /// From a .npy file of one or two axes, of which each rank reads its own part. A vector is one column.
  static Matrix load(const Grid& grid, const std::filesystem::path& path, std::optional<Type> type = {});

  /// Packed and column-major on the root, and empty elsewhere.
  template <class T>
  [[nodiscard]] std::vector<T> gather(int root = 0) const {
    std::vector<T> values;
    prepare_gather(type_of<T>(), root, [&] { values.resize(rows() * columns()); });
    gather_into(values.data(), {.root = root});
    return values;
  }

  /// A .npy file in C order, which rank 0 writes piece by piece. If that fails, an older file stays as it
  /// was.
  void save(const std::filesystem::path& path) const;

  /// `values` has elements of the matrix's own type.
  void scatter_from(const void* values, const Whole& whole = {});
  void gather_into(void* values, const Whole& whole = {}) const;

  /// Each calls a function, which must not communicate, for every piece of this rank. `fill` gives it zeros
  /// to replace, `update` the entries to change, and `visit` a copy of them.
  void fill(const std::function<void(const Piece&)>& write);
  void update(const std::function<void(const Piece&)>& change);
  void visit(const std::function<void(const Piece&)>& read) const;

  /// On every rank.
  [[nodiscard]] std::vector<Value> diagonal() const;

  [[nodiscard]] Type type() const;
  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index columns() const;
  /// This rank's pieces, without their values.
  [[nodiscard]] std::vector<Piece> own_pieces() const;

 private:
  friend class Part;
  explicit Matrix(std::unique_ptr<Part> part);
  void prepare_gather(Type type, int root, const std::function<void()>& make_room) const;

  std::unique_ptr<Part> part_;
};

/// The matrix is singular, not positive definite or short of rank, or an iteration did not converge.
class Failure : public Error {
 public:
  Failure(const std::string& message, Index info) : Error(Kind::invalid_argument, message), info_(info) {}

  /// The column at fault, counted from 1.
  [[nodiscard]] Index info() const noexcept { return info_; }

 private:
  Index info_;
};

enum class IfSingular { fail, keep_factors };

/// A = P L U, with partial pivoting.
class Lu {
 public:
  explicit Lu(Matrix a, IfSingular if_singular = IfSingular::fail);
  /// From what factors() and pivots() gave.
  Lu(Matrix factors, std::span<const Index> pivots);

  /// Solves op(A) X = B. cuSOLVERMp has only Op::none.
  [[nodiscard]] Matrix solve(Matrix b, Op op = Op::none) const;

  /// 0, or the column of a pivot that is zero to working precision, counted from 1.
  [[nodiscard]] Index info() const { return info_; }
  [[nodiscard]] const Matrix& factors() const { return factors_; }
  /// LAPACK's row exchanges, counted from 1, on every rank. Refused by cuSOLVERMp on several ranks.
  [[nodiscard]] std::vector<Index> pivots() const;

 private:
  friend Matrix inverse(Matrix a);

  Matrix factors_;
  std::shared_ptr<void> pivots_;
  Index info_ = 0;
  bool finite_ = true;
};

/// A = L L', from the lower triangle of a Hermitian positive definite matrix.
class Cholesky {
 public:
  explicit Cholesky(Matrix a);

  [[nodiscard]] Matrix solve(Matrix b) const;
  /// L, with zeros above it.
  [[nodiscard]] Matrix factor() const;

 private:
  Matrix factor_;
};

/// A = Q R, for any shape and rank. Unless `full`, Q has min(m, n) columns, and R as many rows.
class Qr {
 public:
  explicit Qr(Matrix a);

  [[nodiscard]] Matrix q(bool full = false) const;
  [[nodiscard]] Matrix r(bool full = false) const;
  /// LAPACK's form: R, the reflectors below it, and on every rank their scalars.
  [[nodiscard]] const Matrix& factors() const { return factors_; }
  [[nodiscard]] std::vector<Value> tau() const;

 private:
  Matrix factors_;
  std::shared_ptr<void> tau_;
  bool finite_ = true;
};

/// A = V diag(values) V'. The values ascend, and every rank has them.
struct Eigen {
  std::vector<double> values;
  Matrix vectors;
};

/// A = U diag(values) Vh, with min(m, n) values. They descend, and every rank has them.
struct Svd {
  Matrix u;
  std::vector<double> values;
  Matrix vh;
};

[[nodiscard]] Matrix solve(Matrix a, Matrix b);
[[nodiscard]] Matrix inverse(Matrix a);
/// The X that minimises the 2-norm of each column of A X - B. A must have independent columns.
[[nodiscard]] Matrix least_squares(Matrix a, Matrix b);

/// Of a Hermitian matrix, from its lower triangle.
[[nodiscard]] Eigen eigen(Matrix a);
[[nodiscard]] std::vector<double> eigenvalues(Matrix a);

[[nodiscard]] Svd svd(Matrix a);
[[nodiscard]] std::vector<double> singular_values(Matrix a);

/// The conjugate transpose.
[[nodiscard]] Matrix adjoint(const Matrix& a);

}  // namespace shoal::large
