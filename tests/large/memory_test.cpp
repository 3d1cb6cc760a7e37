// On the host, counts what a rank takes through operator new, which is all that Shoal takes there. On a GPU,
// holds it to a cap.
#include <malloc.h>

#include <atomic>
#include <cmath>
#include <cstdlib>
#include <new>

#include "shared_folder.hpp"

namespace {

std::atomic<std::int64_t> heap_now = 0;
std::atomic<std::int64_t> heap_peak = 0;

[[gnu::noinline]] void* counted(void* memory, int sign) {
  const std::int64_t now = heap_now += sign * static_cast<std::int64_t>(malloc_usable_size(memory));
  if (now > heap_peak) heap_peak = now;
  return memory;
}

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return counted(std::malloc(bytes + 1), 1);
}
void* operator new(std::size_t bytes) {
  void* const memory = operator new(bytes, std::nothrow);
  return memory != nullptr ? memory : throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(counted(memory, -1)); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace shoal::test::large_rig {
namespace {

constexpr Index tenfold_order = 10 * usual_order;
constexpr large::GridOptions tenfold_grid{.block = 4 * block};

/// Nearly diagonal, which the iterations are quick on.
large::Matrix tridiagonal(const Grid& grid, Index columns = tenfold_order) {
  return large::Matrix::generate(grid, tenfold_order, columns, [](Index i, Index j) {
    return i == j ? 2.0F + static_cast<float>(i) : std::abs(i - j) == 1 ? 0.5F : 0.0F;
  });
}

/// `matrices` counts A and the results that are as large, which are the caller's. One more share is allowed.
void check_memory(const std::string& what, int matrices, const std::function<void(const Grid&)>& work) {
  INFO(what);
  std::optional<Grid> grid = make_grid(tenfold_grid);
  Index share = 0;
  for (const large::Piece& piece : large::Matrix(*grid, Type::f32, tenfold_order, tenfold_order).own_pieces())
    share += piece.rows * piece.columns * Index{sizeof(float)};
  const std::int64_t before = heap_peak = heap_now.load();
  work(*grid);
  const Index workspace = grid->workspace_bytes();
  if (!on_gpu()) {
    CHECK(static_cast<double>(heap_peak - before - workspace) / static_cast<double>(share) < 1 + matrices);
    return;
  }
  grid.reset();
  constexpr Index pivots = 2 * tenfold_order * sizeof(Index);
  large::GridOptions capped = tenfold_grid;
  capped.memory_cap = (1 + matrices) * share + workspace + pivots;
  CHECK_NOTHROW(work(make_grid(capped)));
}

// One process on the host moves pieces as large as this whole matrix.
TEST_CASE("memory: at ten times the usual order, a rank stays within twice its share and the workspace" *
          doctest::skip(!on_gpu() && std::getenv("SHOAL_TEST_LIBRARY") == nullptr)) {
  constexpr Index n = tenfold_order;
  const SharedFolder folder;
  std::vector<float> whole(is_root() ? n * n : 0);
  check_memory("saving", 1, [&](const Grid& grid) { tridiagonal(grid).save(folder.path("a.npy")); });
  check_memory("loading", 1, [&](const Grid& grid) { large::Matrix::load(grid, folder.path("a.npy")); });
  check_memory("gathering", 1, [&](const Grid& grid) { tridiagonal(grid).gather_into(whole.data()); });
  check_memory("scattering", 1, [&](const Grid& grid) { large::Matrix::scatter(grid, n, n, whole.data()); });
  check_memory("solve", 1, [](const Grid& grid) { return solve(tridiagonal(grid), tridiagonal(grid, 1)); });
  check_memory("inverse", 1, [](const Grid& grid) { return inverse(tridiagonal(grid)); });
  check_memory("Cholesky", 1, [](const Grid& grid) {
    return large::Cholesky(tridiagonal(grid)).solve(tridiagonal(grid, 1));
  });
  check_memory("least squares", 1,
               [](const Grid& grid) { return least_squares(tridiagonal(grid), tridiagonal(grid, 1)); });
  check_memory("eigenvalues", 1, [](const Grid& grid) { return eigenvalues(tridiagonal(grid)); });
  check_memory("singular values", 1, [](const Grid& grid) { return singular_values(tridiagonal(grid)); });
  check_memory("eigenvectors", 2, [](const Grid& grid) { return eigen(tridiagonal(grid)); });
  check_memory("singular vectors", 3, [](const Grid& grid) { return svd(tridiagonal(grid)); });
}

}  // namespace
}  // namespace shoal::test::large_rig
