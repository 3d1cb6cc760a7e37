// A problem on one dense matrix a system, as the planners of teams and of blocks see it. A family describes
// each of its problems in these terms, and gets its signature and the kernel's common constants from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "problem/signature.hpp"

namespace shoal::generator {

/// Whether A is factored by the kernel, or is factors already.
enum class Input { matrix, factors };
enum class Result { factors, solution, inverse, other };

struct Dense {
  Dense(const Problem& given, Input input, Result wanted);

  /// Makes the kernel see the transpose of A. Then rows, n and a are that one's, less its leading dimension.
  void transpose_a();
  /// X op(A) = B is op(A') X' = B'. Makes this the solve from the left whose accesses run the same way in
  /// memory.
  void solve_from_the_right();

  [[nodiscard]] bool solves() const { return result == Result::solution; }
  [[nodiscard]] bool inverts() const { return result == Result::inverse; }
  [[nodiscard]] bool writes_factors() const {
    return result == Result::factors || problem[field::keep_factors];
  }
  [[nodiscard]] bool drops_factors() const { return factors && !writes_factors(); }
  [[nodiscard]] bool has_info() const { return factors || inverts(); }

  [[nodiscard]] Type shift_type() const { return hermitian ? real_type(type) : type; }
  [[nodiscard]] int bytes() const { return element_bytes(type); }
  [[nodiscard]] int matrix_bytes() const { return rows * n * bytes(); }
  /// The right-hand sides that a team holds at once.
  [[nodiscard]] int rhs_width() const {
    return static_cast<int>(std::clamp<std::int64_t>(nrhs, 1, widest_panel));
  }
  [[nodiscard]] bool many_rhs() const { return nrhs > widest_panel; }

  /// Whether a block takes one matrix to the right-hand sides of many systems.
  [[nodiscard]] bool shares_matrix() const;
  /// Whether one matrix serves several panels of right-hand sides, one after another.
  [[nodiscard]] bool takes_rhs_in_turn() const { return many_rhs() || shares_matrix(); }
  /// Whether blocks may divide a system's right-hand sides. Each then factors the system for itself, which
  /// rules out a kernel that may overwrite what A is made of.
  [[nodiscard]] bool may_slice() const { return many_rhs() && !writes_factors() && !problem[field::consume]; }
  [[nodiscard]] bool any_interleaved() const;
  /// That of the factors, and with them the kernel's tile. Each system shifts a shared A its own way.
  [[nodiscard]] Layout factor_layout() const;
  /// One set of factors has one set of pivots.
  [[nodiscard]] Layout pivot_layout() const;

  Problem problem;
  Type type;
  int rows;  // of A, B and X
  int n;
  std::int64_t nrhs;
  Layout a;
  Layout b;
  Layout x;
  bool factors;
  Result result;

  // A family sets whichever of these apply.
  Op op;                      // through which a team reads and writes A, and a solve applies stored factors
  bool transposes_a = false;  // the kernel sees A's transpose
  bool from_right = false;    // and those of B and X
  std::string part = {};      // the device's Part of that view which is read, unless all of it is
  bool clears_rest = false;   // kept factors have zeros outside that part
  bool has_pivots = false;    // as an operand
  bool hermitian = false;     // so a shift is real
  bool equilibrates = false;  // see templates/team/equilibration.cuh
  bool takes_alpha = false;
  bool spares_input = true;                // see Shape::spares_on_failure
  std::vector<Shape> beside_factors = {};  // further operands: these come before b,
  std::vector<Shape> numbers = {};         // and these after x
  std::vector<Shape> outputs = {};         // matrices in place of x, which a team stages with the rest
  std::string constants = {};              // of every kernel of the family
  int widest_panel = max_panel;            // the most right-hand sides that are compiled in
};

/// The operands that such a problem may have.
struct DenseShapes {
  explicit DenseShapes(const Dense& dense);

  Shape a;
  Shape factors;
  Shape pivots;
  Shape b;
  Shape x;
};

Signature signature_of(const Dense& dense);

/// For Operation::signature.
template <Dense (*Describe)(const Problem&)>
Signature dense_signature(const Problem& problem) {
  return signature_of(Describe(problem));
}

}  // namespace shoal::generator
