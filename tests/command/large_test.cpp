// `shoal solve` through shoal::large, alone and under mpirun.
#include <cmath>
#include <cstdlib>
#include <numeric>

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "device.hpp"
#include "random.hpp"
#include "skip.hpp"
#include "workspace.hpp"

namespace shoal::test {
namespace {

const std::string as_large = on_gpu() ? " --library cusolver" : " --library lapack";

/// Small whole numbers, so that A, B and X are exact in every type. X counts up from 1.
struct WholeSystem {
  WholeSystem(std::int64_t order, std::int64_t nrhs)
      : a{{order, order}, reference::Random("whole").integers(Type::f64, order, order).values()},
        x{{order, nrhs}, Values(order * nrhs)},
        b(x) {
    std::iota(x.values.begin(), x.values.end(), 1.0);
    for (std::int64_t k = 0; k < order * order; ++k) {
      for (std::int64_t j = 0; j < nrhs; ++j)
        b.values[k / order * nrhs + j] += a.values[k] * x.values[k % order * nrhs + j];
    }
  }

  Dense a, x, b;
};

TEST_CASE("large: an order past the kernels' limit is solved, with the same report") {
  const Workspace work;
  const WholeSystem system(513, 2);
  work.write("a.npy", npy(system.a, ">i2", true));
  work.write("b.npy", npy(system.b));
  const nlohmann::json report = expect(0, work.solve("a.npy b.npy -o x.npy --info info.npy"));
  CHECK(report.at("algorithm") == (on_gpu() ? "cuSOLVER" : "LAPACK"));
  CHECK(report.at("n") == 513);
  CHECK(report.at("ranks") == 1);
  CHECK(report.at("worst_residual") < 30);
  CHECK(report.at("ill_conditioned") == 0);
  CHECK(distance(load(work.path("x.npy")), system.x) < 1e-9);
  CHECK(load(work.path("info.npy")) == Dense{{1}, {0}});
}

TEST_CASE("large: singular, unknown and badly scaled systems of a batch are told apart") {
  const Workspace work;
  const Value i(0, 1);
  const double tiny = 0x1p-100;
  work.write("a.npy",
             npy({{4, 2, 2}, {0, 2, -3, 0, 1, 2, 2, 4, NAN, 0, 0, 1, tiny * i, tiny * i, 0, 1}}, "<c8"));
  work.write("b.npy", npy({{4, 2}, {4, -3, 5, 6, 1, 1, 3 * tiny * i, 2}}, "<c8"));
  const nlohmann::json report = expect(1, work.solve("a.npy b.npy -o b.npy --info info.npy" + as_large));
  CHECK(report.at("first_singular") == nlohmann::json{1});
  CHECK(report.at("first_not_finite") == nlohmann::json{2});
  CHECK(report.at("first_ill_conditioned") == nlohmann::json{1});
  CHECK(load(work.path("info.npy")) == Dense{{4}, {0, 2, 0, 0}});
  Values x = load(work.path("b.npy")).values;
  CHECK(std::isnan(x.at(4).real()));
  x.erase(x.begin() + 4, x.begin() + 6);
  CHECK(x == Values{1, 2, 5, 6, 1, 2});
}

TEST_CASE("large: without B the answer is ones, and rcond is that of the equilibrated matrix") {
  const Workspace work;
  // Once scaled it is [1, -1, 0; 0, 1, -1; 0, 0, 1], whose inverse is a triangle of ones.
  work.write("a.mtx",
             "%%MatrixMarket matrix array real general\n3 3\n1024\n0\n0\n-1024\n1\n0\n0\n-1\n0.25\n");
  const nlohmann::json report = expect(0, work.solve("a.mtx" + as_large));
  CHECK(report.at("worst_rcond") == doctest::Approx(1.0 / 6));
  CHECK(report.at("worst_error") == 0);
}

TEST_CASE("large: options that do not fit are refused, and a missing library says what to install") {
  const Workspace work;
  work.write("a.npy", npy({{3, 3}, matrix_t}));
  work.write("huge.mtx", "%%MatrixMarket matrix coordinate real general\n9000000 9000000 1\n1 1 1\n");
  check_fails(work.solve("a.npy --library magma"), 2, "cusolver, cusolvermp, lapack or scalapack");
  check_fails(work.solve("a.npy --blocks 2" + as_large), 2, "take no --library");
  check_fails(work.solve("a.npy -o a.npy" + as_large), 2, "would be lost");
  check_fails(work.shell("shoal solve a.npy --json --device host,host --library lapack"), 2, "mpirun -n 2");
  for (const char* words : {"does not fit", "--blocks"})
    check_fails(work.solve("huge.mtx -o x.npy"), 3, words);
  check_fails(work.solve("a.npy -o x.npy" + as_large, "SHOAL_LAPACK=nothing.so SHOAL_CUSOLVER=nothing.so"), 3,
              "Install");
  CHECK(work.names() == std::set<std::string>{"a.npy", "huge.mtx"});
}

TEST_SUITE("mpirun" * doctest::skip()) {
  TEST_CASE("large: under mpirun the ranks share one job, and have one report and one status") {
    if (std::getenv("SHOAL_TEST_MPIRUN") == nullptr) return skip("SHOAL_TEST_MPIRUN is not set");
    const Workspace work;
    const auto run = [&](int ranks, const std::string& line) {
      return work.shell(
          fmt::format(R"("$SHOAL_TEST_ONE_MACHINE" "$SHOAL_TEST_MPIRUN" -n {} {})", ranks, line));
    };
    const std::string solve = "shoal solve --json --device host ";
    WholeSystem system(513, 2);
    work.write("a.npy", npy(system.a, "<i2"));
    work.write("b.npy", npy(system.b));
    const nlohmann::json report = expect(0, run(4, solve + "a.npy b.npy -o x.npy"));
    CHECK(report.at("algorithm") == "ScaLAPACK");
    CHECK(report.at("ranks") == 4);
    CHECK(distance(load(work.path("x.npy")), system.x) < 1e-9);

    // Behind a script, the command starts MPI only once it knows that the matrix is large.
    work.write("singular.npy", npy({{2, 2}, {1, 2, 2, 4}}));
    CHECK(
        expect(1, run(2, "sh -c '" + solve + "singular.npy --library scalapack; exit $?'")).at("singular") ==
        1);

    work.write("t.npy", npy({{3, 3}, matrix_t}));
    work.write("t-b.npy", npy({{3}, b_of_t}));
    CHECK(expect(0, run(2, solve + "t.npy t-b.npy -o t-b.npy")).at("systems") == 1);
    CHECK(load(work.path("t-b.npy")).values == x_of_t);
    check_fails(run(2, solve + "missing.npy"), 2, "missing.npy");

    CHECK(run(1, solve + "t.npy -o 0.npy : -n 1 " + solve + "t.npy -o 1.npy").status == 0);
    for (const char* own : {"0.npy", "1.npy"}) CHECK(load(work.path(own)).values == Values{1, 1, 1});
  }
}

}  // namespace
}  // namespace shoal::test
