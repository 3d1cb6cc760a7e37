#include "rig.hpp"

#include <cmath>
#include <cstdlib>
#include <string_view>

#ifdef SHOAL_HAS_MPI
#include <shoal/large_mpi.hpp>
#endif

#include "depth.hpp"
#include "problem/text.hpp"

namespace shoal::test::large_rig {
namespace {

std::optional<large::Library> chosen_library() {
  const char* const text = std::getenv("SHOAL_TEST_LIBRARY");
  if (text == nullptr) return std::nullopt;
  return std::string_view(text) == "cusolvermp" ? large::Library::cusolver_mp : large::Library::scalapack;
}

std::shared_ptr<const large::Ranks> start_world() {
#ifdef SHOAL_HAS_MPI
  if (chosen_library()) {
    MPI_Init(nullptr, nullptr);
    std::atexit([] { MPI_Finalize(); });
    return large::ranks_of(MPI_COMM_WORLD);
  }
#endif
  return large::one_process();
}

}  // namespace

const std::shared_ptr<const large::Ranks>& world() {
  static const std::shared_ptr<const large::Ranks> ranks = start_world();
  return ranks;
}

Grid make_grid(large::GridOptions options) {
  options.device = device();
  options.library = chosen_library();
  return Grid(world(), options);
}

large::Matrix spread(const Grid& grid, Type type, const Matrix& matrix) {
  large::Matrix result(grid, type, matrix.rows(), matrix.columns());
  result.fill([&](const large::Piece& piece) {
    piece.for_each([&](Index i, Index j, large::Value& value) { value = matrix(i, j); });
  });
  return result;
}

Matrix collected(const large::Matrix& matrix) {
  Matrix result(matrix.rows(), matrix.columns());
  matrix.visit([&](const large::Piece& piece) {
    piece.for_each([&](Index i, Index j, large::Value value) { result(i, j) = value; });
  });
  if (world()->size() == 1) return result;
  auto* const parts = reinterpret_cast<double*>(result.values().data());
  std::vector<long double> sums(parts, parts + 2 * result.values().size());
  world()->reduce(sums, large::Ranks::Reduction::sum);
  std::copy(sums.begin(), sums.end(), parts);
  return result;
}

void for_each_sample(const std::function<void(const Sample&)>& check) {
  reference::Random random("large");
  const auto run = [&](const Grid& grid, Type type, Index m, Index n) {
    INFO(generator::name(type), ", ", m, " x ", n, ", on a grid of ", grid.rows(), " x ", grid.columns());
    CHECK_NOTHROW(check({grid, type, m, n, random}));
  };
  // Each of the largest takes several seconds to check.
  if (slow() && on_gpu()) return run(make_grid({}), Type::f64, 8193, 8192);
  const std::vector types{Type::f32, Type::f64, Type::c64, Type::c128};
  {
    const Grid grid = make_grid();
    for (const Type type : types) run(grid, type, usual_order + 14, usual_order);
    run(grid, Type::f64, 1, 1);
    run(grid, Type::f64, 5, 5);
    run(grid, Type::c128, block - 1, block - 3);
    run(grid, Type::f32, 3 * block + 1, block + 2);
  }
  for (int draw = 0; draw < (slow() ? 300 : 3); ++draw) {
    int rows = static_cast<int>(random.between(1, world()->size()));
    while (world()->size() % rows != 0) ++rows;
    const int drawn_block = static_cast<int>(random.between(1, 12));
    const Index n = random.between(1, 24);
    const Index m = n + random.below(9);
    INFO("block ", drawn_block);
    run(make_grid({.rows = rows, .block = drawn_block}), random.pick(types), m, n);
  }
  if (!on_gpu()) return;
  const Grid grid = make_grid({});
  for (const Type type : types) run(grid, type, 1300, 1101);
}

void check_ratio(const char* what, const std::function<double()>& ratio, double limit) {
  INFO(std::string(what));
  if (is_root()) CHECK(ratio() < limit);
}

double orthogonality(Type type, const Matrix& q) {
  return product_ratio(type, Matrix::diagonal(q.columns(), 1.0), applied(Op::adjoint, q), q, q.rows(),
                       most_steps);
}

Matrix hermitian(Matrix lower) {
  for (Index j = 0; j < lower.columns(); ++j) {
    lower(j, j) = lower(j, j).real();
    for (Index i = 0; i < j; ++i) lower(i, j) = std::conj(lower(j, i));
  }
  return lower;
}

Matrix lower_of(const Matrix& matrix) { return only(reference::Portion::of(Triangle::lower), matrix, NAN); }

}  // namespace shoal::test::large_rig
