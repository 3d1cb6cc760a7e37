// Every rank makes each check, so a rank that missed an error fails, and one that was left waiting hangs.
#include <dlfcn.h>

#include <cmath>
#include <cstdlib>
#include <stdexcept>

#include "errors.hpp"
#include "files.hpp"
#include "shared_folder.hpp"
#include "support.hpp"

namespace shoal::test::large_rig {
namespace {

/// The column that the action's Failure names, which must also say the words.
Index failed_column(const std::string& words, const std::function<void()>& action) {
  try {
    action();
  } catch (const large::Failure& failure) {
    CHECK_SAYS(failure.what(), words);
    return failure.info();
  }
  return 0;
}

/// What an error starts with that only the last rank met.
std::string from_last() {
  return world()->size() > 1 ? "rank " + std::to_string(world()->size() - 1) + ": " : "";
}

/// Makes a library missing on the last rank.
class Hidden {
 public:
  explicit Hidden(const char* variable) : variable_(variable) {
    if (const char* value = std::getenv(variable)) before_ = value;
    if (is_last()) ::setenv(variable, "nothing.so", 1);
  }
  Hidden(const Hidden&) = delete;
  Hidden& operator=(const Hidden&) = delete;
  ~Hidden() { ::setenv(variable_, before_.c_str(), 1); }

 private:
  const char* variable_;
  std::string before_;
};

TEST_CASE("faults: a singular matrix is reported with its column, and B is kept") {
  const Grid grid = make_grid();
  reference::Random random("singular");
  const Index n = 3 * block + 1;
  const large::Matrix b = spread(grid, Type::f64, Matrix(n, 1, 1.0));
  for (const Index k : {Index{0}, Index{block + 3}, n - 1}) {
    Matrix a = random.matrix(Type::f64, n, n);
    a.scale_column(k, 0.0);
    const large::Matrix zero_column = spread(grid, Type::f64, a);
    CHECK(failed_column("singular", [&] { return large::solve(zero_column, b); }) == k + 1);
    CHECK(failed_column("singular", [&] { return large::inverse(zero_column); }) > 0);
    CHECK(failed_column("full rank", [&] { return large::least_squares(zero_column, b); }) == k + 1);
    const large::Lu kept(zero_column, large::IfSingular::keep_factors);
    CHECK(kept.info() == k + 1);
    // cuSOLVERMp divides by the zero.
    if (grid.library() != large::Library::cusolver_mp) CHECK(all_finite(collected(kept.factors())));
  }
  CHECK(collected(b) == Matrix(n, 1, 1.0));
}

TEST_CASE("faults: a pivot that is only rounding error is singular, and one that is only small is not") {
  const Grid grid = make_grid();
  const Index n = 2 * block + 3;
  const Index k = block + 2;
  // Columns 1 and k meet only each other, in [1, 1; 1, 1 + eps].
  Matrix a = Matrix::diagonal(n, 1.0);
  a(1, k) = a(k, 1) = 1;
  a(k, k) = 1 + 0x1p-52;
  const large::Matrix nearly = spread(grid, Type::f64, a);
  const large::Matrix b(grid, Type::f64, n, 1);
  CHECK(failed_column("singular", [&] { return large::Lu(nearly); }) == k + 1);
  CHECK(failed_column("positive definite", [&] { return large::Cholesky(nearly); }) == k + 1);
  CHECK(failed_column("full rank", [&] { return large::least_squares(nearly, b); }) == k + 1);

  Matrix graded = with_diagonal(Matrix(n, n, 1.0), 4.0);
  graded.scale_row(k, 0x1p-70);
  graded.scale_column(k, 0x1p-70);
  const large::Matrix scaled = spread(grid, Type::f64, graded);
  CHECK(large::Lu(scaled).info() == 0);
  CHECK(failed_column("", [&] { return large::Cholesky(scaled); }) == 0);
}

TEST_CASE("faults: an indefinite matrix is reported with its minor, and one that is not finite ends") {
  const Grid grid = make_grid();
  const Index n = 3 * block + 1;
  for (const Index k : {Index{0}, Index{block + 3}, n - 1}) {
    Matrix a = with_diagonal(Matrix(n, n, 1.0), 2.0);
    a(k, k) = -1;
    CHECK(failed_column("not positive definite",
                        [&] { return large::Cholesky(spread(grid, Type::c64, a)); }) == k + 1);
    a(k, k) = NAN;
    const large::Matrix unknown = spread(grid, Type::f64, a);
    const large::Matrix b = spread(grid, Type::f64, Matrix(n, 1, 1.0));
    CHECK(failed_column("not positive definite", [&] { return large::Cholesky(unknown); }) == k + 1);
    CHECK(holds_nan(collected(large::solve(unknown, b))));
    CHECK(holds_nan(collected(large::inverse(unknown))));
    check_refused({"finite"}, [&] { return large::eigen(unknown); });
    check_refused({"finite"}, [&] { return large::svd(unknown); });
    check_refused({"finite"}, [&] { return large::least_squares(unknown, b); });
  }
}

TEST_CASE("faults: one NaN or infinity anywhere makes LU and QR all NaN, but huge entries do not") {
  const Grid grid = make_grid();
  reference::Random random("not finite");
  const Index n = 2 * block + 1;
  for (const Type type : {Type::f32, Type::f64, Type::c64, Type::c128}) {
    const Matrix regular = with_diagonal(random.matrix(type, n, n), 2.0 * n);
    Matrix a = regular;
    const double bad = type == Type::f64 || type == Type::c64 ? NAN : INFINITY;
    a(random.below(n), random.below(n)) = type == Type::c64 ? Value(0, bad) : bad;
    const large::Lu lu(spread(grid, type, a));
    CHECK(lu.info() == 0);
    CHECK(all_nan(type, collected(lu.factors())));
    CHECK(all_nan(type, collected(lu.solve(spread(grid, type, Matrix(n, 1, 1.0))))));
    CHECK_FALSE(all_finite(collected(large::solve(spread(grid, type, regular), spread(grid, type, a)))));
    CHECK(all_nan(type, collected(large::Qr(spread(grid, type, a)).q())));
    // The sum of these entries overflows.
    const Matrix huge = regular * (reference::precision(type).huge() / (4 * n));
    CHECK(std::isfinite(large::Lu(spread(grid, type, huge)).factors().diagonal().at(0).real()));
  }
}

TEST_CASE("faults: a library that one rank lacks is reported on all, with what to install") {
  const Hidden all[] = {Hidden("SHOAL_CUSOLVER"), Hidden("SHOAL_CUSOLVERMP"), Hidden("SHOAL_LAPACK"),
                        Hidden("SHOAL_SCALAPACK")};
  check_error(Error::Kind::unavailable,
              {from_last() + "a large matrix needs", "nothing.so", "Install", "SHOAL_"}, [] { make_grid(); });
  if (!is_last()) return;
  check_error(Error::Kind::unavailable, {"nvidia-cusolvermp-cu13"},
              [] { locate(large::Library::cusolver_mp); });
  check_error(Error::Kind::unavailable, {"libscalapack-openmpi"}, [] { locate(large::Library::scalapack); });
}

TEST_CASE("faults: a matrix or a workspace that does not fit one rank is refused on all, before any work") {
  constexpr Index n = usual_order;
  Index own = 0;
  {
    const Grid grid = make_grid();
    check_error(Error::Kind::out_of_memory, {"2000000000 x 2000000000 c128 matrix does not fit"},
                [&] { large::Matrix(grid, Type::c128, 2'000'000'000, 2'000'000'000); });
    check_error(Error::Kind::out_of_memory, {"does not fit", "more ranks"}, [&] {
      large::Matrix::generate(grid, 9'000'000, 9'000'000, [](Index, Index) -> float { std::abort(); });
    });
    for (const large::Piece& piece : large::Matrix(grid, Type::f64, n, n).own_pieces())
      own += piece.rows * piece.columns * Index{sizeof(double)};
  }
  const Index cap = 2 * own + n * Index{sizeof(double)};
  const Grid grid = make_grid({.block = block, .memory_cap = is_last() ? std::optional(cap) : std::nullopt});
  const large::Matrix a = spread(grid, Type::f64, Matrix::diagonal(n, 2.0));
  check_error(Error::Kind::out_of_memory, {from_last(), "does not fit"},
              [&] { large::Matrix(grid, Type::f64, 2 * n, 2 * n); });
  check_error(Error::Kind::out_of_memory, {"workspace does not fit"}, [&] { return large::eigenvalues(a); });
  // All that the refused calls took is free again.
  CHECK(collected(large::Matrix(a)) == Matrix::diagonal(n, 2.0));
}

TEST_CASE("faults: a file that is bad on one rank is refused on all, and a failed save loses nothing") {
  const Grid grid = make_grid();
  const SharedFolder folder;
  const std::string bytes = npy({{2, 2}, {1, 2, 3, 4}}, "<c16");
  const auto good = folder.file("good.npy", bytes);
  const auto check = [&](const std::filesystem::path& bad, const std::string& words) {
    check_refused({from_last() + bad.string(), words},
                  [&] { large::Matrix::load(grid, is_last() ? bad : good); });
  };
  check(folder.path("missing.npy"), "No such file");
  check(folder.path(""), "not a regular file");
  check(folder.file("cut.npy", bytes.substr(0, bytes.size() - 1)), "truncated");
  check(folder.file("text.npy", "1, 2\n3, 4\n"), "a .npy file starts with");
  check(folder.file("batch.npy", npy({{1, 1, 1}, {1}})), "(1, 1, 1)");
  check_refused({"imaginary"}, [&] { large::Matrix::load(grid, good, Type::f64); });

  const large::Matrix a = large::Matrix::load(grid, good);
  check_refused({"cannot create"}, [&] { a.save(folder.path("nowhere/a.npy")); });
  check_refused({"not a regular file"}, [&] { a.save(folder.path("")); });
  CHECK(read_file(good) == bytes);
}

TEST_CASE("faults: wrong arguments, on all ranks or on one, are refused on all") {
  check_refused({"7 rows"}, [] { make_grid({.rows = 7}); });
  check_refused({"block is 0", "4096"}, [] { make_grid({.block = 0}); });
  check_refused({"cuSOLVER runs on a GPU"},
                [] { Grid(world(), {.device = Device::host(), .library = large::Library::cusolver}); });
  const Grid grid = make_grid();
  const large::Matrix tall(grid, Type::f64, 5, 3);
  check_refused({"-1 x 3"}, [&] { large::Matrix(grid, Type::f64, -1, 3); });
  check_refused({"square", "5 x 3"}, [&] { return large::inverse(tall); });
  check_refused({"B is a 3 x 5"}, [&] { return large::least_squares(tall, adjoint(tall)); });
  check_refused({"no fewer rows"}, [&] { return large::least_squares(adjoint(tall), adjoint(tall)); });
  check_refused({"gathered as f32"}, [&] { return tall.gather<float>(); });
  check_refused({"the root is 9"}, [&] { return tall.gather<double>(9); });
  check_refused({"null"}, [&] { large::Matrix::scatter<double>(grid, 2, 2, nullptr); });
  check_refused({"no such entry"}, [&] {
    large::Matrix::generate(grid, usual_order, usual_order, [](Index i, Index j) {
      if (i == block && j == block) throw std::out_of_range("no such entry");
      return 1.0;
    });
  });
  if (world()->size() == 1) return;
  check_refused({"differ", "shape"}, [&] { large::Matrix(grid, Type::f64, is_last() ? 4 : 5, 5); });
  check_refused({"differ", "block"}, [&] { make_grid({.block = is_last() ? 4 : 5}); });
}

TEST_CASE("faults: two ranks on one GPU are refused before the library is opened" * doctest::skip(on_gpu())) {
  REQUIRE(dlopen(fake_driver().c_str(), RTLD_NOW) != nullptr);
  const Hidden cusolver("SHOAL_CUSOLVER");
  if (world()->size() > 1) {
    check_refused({"ranks 0 and 1 are on one GPU"}, [] { return Grid(world()); });
  } else {
    check_error(Error::Kind::unavailable, {"needs cuSOLVER,"}, [] { return Grid(world()); });
  }
  check_refused({"there is no GPU 3"},
                [] { return Grid(world(), {.device = Device::cuda(is_last() ? 3 : 0)}); });
}

}  // namespace
}  // namespace shoal::test::large_rig
