// One flat form of every descriptor, checked and canonical: equal problems compare equal.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <shoal/descriptors.hpp>

#include "problem/operations.hpp"
#include "problem/user_source.hpp"

namespace shoal::generator {

inline constexpr int max_order = 512;
inline constexpr std::int64_t max_count = INT32_MAX;  // of right-hand sides, and of a leading dimension

/// A field that the operation does not have keeps its default.
struct Problem {
  Operation operation = Operation::gesv;
  Type type = Type::f64;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t nrhs = 1;
  Side side = Side::left;
  Triangle triangle = Triangle::lower;
  Op op = Op::none;  // of A
  Op op_b = Op::none;
  Diagonal diagonal = Diagonal::non_unit;
  Layout a = {};
  Layout b = {};
  Layout x = {};
  Layout y = {};
  Layout c = {};
  bool keep_factors = false;
  Algorithm algorithm = Algorithm::automatic;
  Pivoting pivoting = Pivoting::partial;
  bool rcond = false;
  bool equilibrate = false;
  bool logarithm = false;
  bool shifted = false;
  bool masked = false;
  bool mixed = false;  // it serves the systems of a mixed batch whose order is n, or is padded to that of n
  UserSource assembly = {};
  std::int64_t data_bytes = 0;
  bool rhs = false;
  bool consume = false;

  [[nodiscard]] Family family() const { return facts_of(operation).family; }
  [[nodiscard]] Result result() const { return facts_of(operation).result; }
  [[nodiscard]] bool factors() const { return facts_of(operation).factors; }
  [[nodiscard]] bool factors_by_lu() const { return factors() && family() == Family::lu; }
  [[nodiscard]] bool multiplies() const { return result() == Result::product; }
  [[nodiscard]] bool solves() const { return result() == Result::solution; }
  [[nodiscard]] bool inverts() const { return result() == Result::inverse; }
  /// Whether it works the inverse out, if only for its norm.
  [[nodiscard]] bool forms_inverse() const { return inverts() || rcond; }
  [[nodiscard]] bool writes_factors() const { return result() == Result::factors || keep_factors; }
  [[nodiscard]] bool drops_factors() const { return factors() && !writes_factors(); }
  [[nodiscard]] bool exchanges_rows() const {
    return family() == Family::lu && pivoting == Pivoting::partial;
  }
  [[nodiscard]] bool has_pivots() const { return exchanges_rows() && !drops_factors(); }
  [[nodiscard]] bool has_info() const { return factors() || inverts(); }
  [[nodiscard]] bool has_alpha() const { return operation == Operation::trsm || multiplies(); }
  [[nodiscard]] bool has_m() const { return family() == Family::qr || multiplies(); }
  [[nodiscard]] bool assembles() const { return !assembly.empty(); }
  /// Whether the matrix that is factored is never in memory.
  [[nodiscard]] bool forms_matrix() const { return shifted || assembles(); }
  /// Of a solver's A.
  [[nodiscard]] std::int64_t rows() const { return family() == Family::qr ? m : n; }

  friend bool operator==(const Problem&, const Problem&) = default;
};

struct ProblemHash {
  std::size_t operator()(const Problem& problem) const noexcept;
};

/// Refuses a bad problem with Error::Kind::invalid_argument, and returns a good one in canonical form.
Problem checked(Problem problem);

Problem make_problem(const Descriptor& descriptor, bool mixed = false);

/// The order of the kernel that takes a system of a mixed batch. There are 48 of them.
std::int64_t padded_order(std::int64_t order);
inline constexpr int last_exact_order = 32;
inline bool pads(const Problem& problem) { return problem.mixed && problem.n > last_exact_order; }

/// What a kernel must compute for the problem. With no right-hand sides LAPACK's gesv still factors, with
/// k = 0 BLAS's gemm still scales C, and a matrix of order 0 has a determinant and an rcond of 1. Any other
/// empty problem leaves nothing, except that the empty systems of a mixed batch get their info.
std::optional<Problem> work_of(const Problem& problem);

constexpr bool is_complex(Type type) { return type == Type::c64 || type == Type::c128; }
constexpr int real_bytes(Type type) { return type == Type::f32 || type == Type::c64 ? 4 : 8; }
constexpr int element_bytes(Type type) { return real_bytes(type) * (is_complex(type) ? 2 : 1); }

inline int matrix_bytes(const Problem& problem) {
  return static_cast<int>(problem.rows() * problem.n) * element_bytes(problem.type);
}

/// The leading dimension of a rows x columns operand, given or packed.
constexpr std::int64_t leading_dimension(const Layout& layout, std::int64_t rows, std::int64_t columns) {
  return layout.ld().value_or(layout.kind() == Layout::Kind::row_major ? columns : rows);
}

/// The right-hand sides that a kernel holds at once. A count up to this is compiled in; a larger one is
/// passed at launch, and one kernel serves all such counts.
inline constexpr int max_panel = 4;
inline bool has_many_rhs(const Problem& problem) { return problem.nrhs > max_panel; }
inline int panel_width(const Problem& problem) {
  return static_cast<int>(std::clamp<std::int64_t>(problem.nrhs, 1, max_panel));
}

/// Whether a block takes one matrix to the right-hand sides or factors of many systems.
inline bool shares_matrix(const Problem& problem) {
  return problem.a.kind() == Layout::Kind::shared && (problem.solves() || problem.multiplies()) &&
         !problem.shifted && !problem.masked;
}

/// Whether one matrix serves several panels of right-hand sides, one after another.
inline bool takes_sides_in_turn(const Problem& problem) {
  return has_many_rhs(problem) || shares_matrix(problem);
}

inline bool any_interleaved(const Problem& problem) {
  constexpr Layout::Kind kind = Layout::Kind::interleaved;
  return problem.a.kind() == kind || problem.b.kind() == kind || problem.x.kind() == kind;
}

/// Through which a team reads and writes A: it holds a Cholesky factor as L, whichever triangle is stored.
inline Op team_op(const Problem& problem) {
  return problem.family() == Family::cholesky && problem.triangle == Triangle::upper ? Op::adjoint
                                                                                     : problem.op;
}

/// Whether a team passes a matrix that is too large to hold by its right-hand sides.
inline bool streams(const Problem& problem) {
  return problem.n > 32 && (problem.operation == Operation::getrs || problem.operation == Operation::trsm);
}

/// The layout of x where none is given: that of the input which it may replace.
inline Layout usual_x(const Problem& problem) { return problem.inverts() ? problem.a : problem.b; }

/// The layout that the factors have, and with them the kernel's tile. Each system shifts a shared A its own
/// way.
inline Layout factor_layout(const Problem& problem) {
  return problem.a.kind() == Layout::Kind::shared && problem.writes_factors() ? Layout{} : problem.a;
}

/// One set of factors has one set of pivots.
inline Layout pivot_layout(const Problem& problem) {
  return factor_layout(problem).kind() == Layout::Kind::shared ? Layout::shared() : Layout::column_major();
}

/// X op(A) = B is op(A') X' = B'. This is the solve from the left whose accesses run the same way in memory,
/// for choosing and planning a kernel; its leading dimensions mean nothing.
Problem from_the_left(Problem problem);

/// The problem that reads the same matrix from memory, where its factors then go, and skips no system.
Problem as_stored(Problem problem);

/// The layout of a kind. Interleaved has no leading dimension.
Layout with_ld(Layout::Kind kind, std::optional<std::int64_t> ld);

/// The largest n that an algorithm takes for the problem's operation, type and m; 0 if it takes none.
int order_limit(Algorithm algorithm, const Problem& problem);

}  // namespace shoal::generator
