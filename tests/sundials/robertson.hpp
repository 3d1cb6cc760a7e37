// Robertson's kinetics in many cells.
#pragma once

#include <cmath>

#include <sunlinsol/sunlinsol_dense.h>

#include "context.hpp"

namespace shoal::test {

inline constexpr double relative_tolerance = 1e-6;
inline constexpr double absolute_tolerance = 1e-12;

/// A cell's rates of reaction are Robertson's times a factor that its kind sets.
struct Cells {
  std::vector<int> kinds;
  int kind_count;

  [[nodiscard]] int size() const { return static_cast<int>(kinds.size()); }
  [[nodiscard]] double speed(int cell) const { return std::pow(10, 2.0 * kinds[cell] / kind_count - 1); }
};

/// `data` is the Cells.
inline int rates(sunrealtype /*t*/, N_Vector state, N_Vector change, void* data) {
  const Cells& cells = *static_cast<const Cells*>(data);
  for (int cell = 0; cell < cells.size(); ++cell) {
    const sunrealtype* y = N_VGetArrayPointer(state) + 3 * cell;
    sunrealtype* f = N_VGetArrayPointer(change) + 3 * cell;
    const double speed = cells.speed(cell);
    f[0] = speed * (1e4 * y[1] * y[2] - 0.04 * y[0]);
    f[2] = speed * 3e7 * y[1] * y[1];
    f[1] = -f[0] - f[2];
  }
  return 0;
}

/// The Jacobian of the rates, less `shift` on its diagonal, into a matrix of Shoal's or a dense one.
inline int shifted_jacobian(N_Vector state, double shift, SUNMatrix matrix, void* data) {
  const Cells& cells = *static_cast<const Cells*>(data);
  Reals blocks;
  for (int cell = 0; cell < cells.size(); ++cell) {
    const sunrealtype* y = N_VGetArrayPointer(state) + 3 * cell;
    const double speed = cells.speed(cell);
    for (const auto& [first, last] : {std::pair{-0.04, 0.0}, {1e4 * y[2], 6e7 * y[1]}, {1e4 * y[1], 0.0}}) {
      for (const double entry : {first, -first - last, last}) blocks.push_back(speed * entry);
    }
    for (int i = 0; i < 3; ++i) blocks[9 * cell + 4 * i] -= shift;
  }
  if (SUNMatGetID(matrix) != SUNMATRIX_DENSE) return SUNMatrix_Shoal_CopyToDevice(matrix, blocks.data());
  for (int at = 0; at < std::ssize(blocks); ++at)
    SM_ELEMENT_D(matrix, at / 9 * 3 + at % 3, at / 3) = blocks[at];
  return 0;
}

inline int jacobian(sunrealtype /*t*/, N_Vector state, N_Vector /*f*/, SUNMatrix matrix, void* data, N_Vector,
                    N_Vector, N_Vector) {
  return shifted_jacobian(state, 0, matrix, data);
}

/// The cells at time 0, with what a package needs to solve for them.
struct Reactor {
  Reactor(Cells given, bool by_dense_solver) : cells(std::move(given)), dense(by_dense_solver) {
    for (int row = 0; row < rows; row += 3) entries_of(y)[row] = 1;
  }

  SUNMatrix matrix() {
    return dense ? sun.own(SUNDenseMatrix(rows, rows, sun.context), SUNMatDestroy)
                 : sun.matrix(cells.size(), 3);
  }
  SUNLinearSolver solver(SUNMatrix of) {
    return dense ? sun.own(SUNLinSol_Dense(y, of, sun.context), SUNLinSolFree) : sun.solver(y, of);
  }
  void require_success(std::initializer_list<int> flags) const {
    for (const int flag : flags) REQUIRE_MESSAGE(flag == 0, sun.message);
  }

  Cells cells;
  bool dense;
  int rows = 3 * cells.size();
  Context sun;
  N_Vector y = sun.vector(Reals(rows));
  SUNMatrix a = matrix();
  SUNLinearSolver lu = solver(a);
};

}  // namespace shoal::test
