// The grids under test. SHOAL_TEST_LIBRARY is scalapack or cusolvermp; otherwise they are of one process.
#pragma once

#include <functional>
#include <vector>

#include <doctest/doctest.h>
#include <shoal/large.hpp>

#include "device.hpp"
#include "random.hpp"
#include "ratios.hpp"

namespace shoal::test::large_rig {

using large::Grid;
using large::Index;
using reference::Matrix;

/// Small, so that small matrices have many. No order in the tests is a multiple.
inline constexpr int block = 8;
inline constexpr Index usual_order = 37;

const std::shared_ptr<const large::Ranks>& world();
inline bool is_root() { return world()->rank() == 0; }
inline bool is_last() { return world()->rank() == world()->size() - 1; }

Grid make_grid(large::GridOptions options = {.block = block});

large::Matrix spread(const Grid& grid, Type type, const Matrix& matrix);
/// On every rank, so that all of them can check it.
Matrix collected(const large::Matrix& matrix);

struct Sample {
  const Grid& grid;
  Type type;
  Index m;  // no less than n
  Index n;
  reference::Random& random;

  [[nodiscard]] Matrix drawn(Index rows, Index columns) const { return random.matrix(type, rows, columns); }
  [[nodiscard]] large::Matrix operator()(const Matrix& matrix) const { return spread(grid, type, matrix); }
};

/// Every type at the usual order; orders with fewer blocks than ranks; seeded draws of shape, block and grid;
/// and on a GPU, an order past two of the default blocks. A slow run has many more draws, or on a GPU order
/// 8,192.
void for_each_sample(const std::function<void(const Sample&)>& check);

/// Has only the root compute a ratio, which must be below the limit.
void check_ratio(const char* what, const std::function<double()>& ratio,
                 double limit = reference::ratio_limit);

/// Of a ratio, which keeps the check of a large matrix to a few passes over it.
inline constexpr Index most_steps = 1 << 22;

double orthogonality(Type type, const Matrix& q);
Matrix hermitian(Matrix lower);
/// With NaN where a Hermitian matrix is not to be read.
Matrix lower_of(const Matrix& matrix);

}  // namespace shoal::test::large_rig
