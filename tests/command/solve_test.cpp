#include <array>
#include <cmath>
#include <cstdlib>
#include <random>

#include <doctest/doctest.h>

#include "device.hpp"
#include "skip.hpp"
#include "workspace.hpp"

namespace shoal::test {
namespace {

using nlohmann::json;

Values joined(std::initializer_list<Values> parts) {
  Values all;
  for (const Values& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Values scaled(Values values, Value factor) {
  for (Value& value : values) value *= factor;
  return values;
}

double residual(const json& report) { return report.at("worst_residual").get<double>(); }

TEST_CASE("solve: a list of devices shares the batch, and writes what one device does") {
  const Workspace work;
  work.write("a.npy",
             npy({{4, 3, 3}, joined({matrix_t, scaled(matrix_t, 3), Values(9), scaled(matrix_t, 7)})}));
  expect(1, work.solve("a.npy -o one.npy --info one-info.npy"));
  const std::string list = on_gpu() ? "cuda:0,cuda:0,cuda:0" : "host,host,host";
  const json report =
      expect(1, work.shell("shoal solve a.npy -o x.npy --info info.npy --json --device " + list));
  CHECK(report.at("device") == list);
  CHECK(report.at("first_singular") == json::array({2}));
  CHECK(report.at("first_ill_conditioned") == json::array({2}));
  CHECK(read_file(work.path("x.npy")) == read_file(work.path("one.npy")));
  CHECK(read_file(work.path("info.npy")) == read_file(work.path("one-info.npy")));
  for (const std::string bad : {"host,", "auto,host", "cuda:0,1"})
    check_fails(work.shell("shoal solve a.npy --json --device " + bad), 2, "--device is '" + bad + "'");
  check_fails(work.shell("shoal solve a.npy --json --device cuda,host"), 2, "one kind");
}

TEST_CASE("solve: a batch is solved, and its kernel comes from disk the second time") {
  const Workspace work;
  work.write("a.npy", npy({{2, 3, 3}, joined({matrix_t, scaled(matrix_t, 2)})}));
  work.write("b.npy", npy({{2, 3}, joined({b_of_t, b_of_t})}));
  for (const char* kernel : {"compiled", "disk"}) {
    const Outcome outcome = work.solve("a.npy b.npy -o x.npy", "SHOAL_CACHE_DIR=$PWD/cache");
    const json report = expect(0, outcome);
    CHECK_MESSAGE(outcome.err.find("solving") == std::string::npos, "progress is for terminals only");
    CHECK(report.at("systems") == 2);
    CHECK(report.at("singular") == 0);
    CHECK(report.at("ill_conditioned") == 0);
    // Equilibrated, the matrix is [[0,1,1],[1,1,0],[1,0,1]].
    CHECK(report.at("worst_rcond").get<double>() == doctest::Approx(1.0 / 3));
    CHECK(report.at("kernel") == kernel);
    CHECK(report.at("device") == (on_gpu() ? "cuda:0" : "host"));
    CHECK(distance(load(work.path("x.npy")), {{2, 3}, joined({x_of_t, scaled(x_of_t, 0.5)})}) < 1e-14);
  }
}

TEST_CASE("solve: X has B's shape and the promoted type") {
  const Workspace work;
  for (const auto& [a, b, x] : {std::array{">f4", "<f4", "<f4"},
                                {"<f4", "|i1", "<f8"},
                                {"<f4", ">c8", "<c8"},
                                {"<c8", "<f8", "<c16"}}) {
    const Value factor = b[1] == 'c' ? Value(1, -2) : 1;
    work.write("a.npy", npy({{3, 3}, matrix_t}, a, true));
    work.write("b.npy", npy({{3, 1}, scaled(b_of_t, factor)}, b));
    CHECK(residual(expect(0, work.solve("a.npy b.npy -o x.npy"))) < 30);
    CHECK_SAYS(read_file(work.path("x.npy")), x);
    CHECK(distance(load(work.path("x.npy")), {{3, 1}, scaled(x_of_t, factor)}) < 1e-5);
  }
}

TEST_CASE("solve: failed systems are named, exit 1, and harm no other") {
  const Workspace work;
  work.write("a.npy", npy({{4, 3, 3}, joined({matrix_t, Values(9, 1), scaled(matrix_t, NAN), matrix_t})}));
  const json report = expect(1, work.solve("a.npy -o x.npy --info info.npy"));
  CHECK(report.at("first_singular") == json{1});
  CHECK(report.at("first_not_finite") == json{2});
  CHECK(report.at("first_ill_conditioned") == json{1});
  CHECK(residual(report) < 30);
  CHECK_SAYS(read_file(work.path("info.npy")), "<i4");
  CHECK(load(work.path("info.npy")) == Dense{{4}, {0, 2, 0, 0}});
  const Values x = load(work.path("x.npy")).values;
  for (const int i : {0, 2, 9, 11}) CHECK(x.at(i).real() == doctest::Approx(1));
  for (const int i : {3, 5, 6, 8}) CHECK(std::isnan(x.at(i).real()));
}

TEST_CASE("solve: the text names the first few of many singular systems") {
  const Workspace work;
  work.write("a.npy", npy({{12, 3, 3}, Values(108)}));
  const Outcome outcome = work.shell("shoal solve a.npy --device host");
  CHECK(outcome.status == 1);
  CHECK_SAYS(outcome.out, "12 (systems 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, ...)");
}

// Its pivots are exactly 1, d and d. No scaling helps it, and its rcond is about d d / 4.
Values near_singular(double d) { return {1, 1, 0, 1, 1 + d, 1, 0, d, 1 + d}; }

TEST_CASE("solve: systems that are singular to working precision give a warning, and exit 0") {
  const Workspace work;
  work.write(
      "a.npy",
      npy({{4, 3, 3},
           joined({matrix_t, near_singular(0x1p-26), near_singular(0x1p-25), near_singular(0x1p-40)})}));
  const std::string one = on_gpu() ? "cuda:0" : "host";
  const std::string two = one + ',' + one;
  for (const std::string& devices : {one, two}) {
    const Outcome outcome = work.shell("shoal solve a.npy --json --device " + devices);
    const json report = expect(0, outcome);
    CHECK(report.at("ill_conditioned") == 2);
    CHECK(report.at("first_ill_conditioned") == json{1, 3});
    CHECK(report.at("worst_rcond_system") == 3);
    CHECK_SAYS(outcome.err, "singular to working precision");
  }
  CHECK_SAYS(work.shell("shoal solve a.npy").out, "ill-conditioned 2 (systems 1, 3)");

  work.write("a.npy", npy({{2, 3, 3}, joined({near_singular(0x1p-10), near_singular(0x1p-12)})}, "<f4"));
  CHECK(expect(0, work.solve("a.npy")).at("first_ill_conditioned") == json{1});
  work.write("a.npy", npy({{1, 3, 3}, near_singular(0x1p-30)}));
  work.write("b.npy", npy({{3, 3}, matrix_t}));
  CHECK(expect(0, work.solve("a.npy b.npy -o x.npy")).at("first_ill_conditioned") == json{0, 1, 2});
}

TEST_CASE("solve: rows or columns of very different scales give no warning") {
  std::mt19937 random(9);
  constexpr std::int64_t batch = 40;
  Dense a{{batch, 3, 3}, {}};
  Dense b{{batch, 3}, {}};
  Values x;
  for (std::int64_t k = 0; k < batch; ++k) {
    std::array<double, 3> rows{1, 1, 1};
    std::array<double, 3> columns{1, 1, 1};
    for (double& scale : k % 2 == 0 ? rows : columns)
      scale = std::pow(10, static_cast<int>(random() % 81) - 40);
    // Dense, since a row whose zeros hide the largest column would be scaled by another.
    const Values plain{1, 2, 1, 1, 1, -2, 4, 1, 2};
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) a.values.push_back(rows[i] * plain[3 * i + j] * columns[j]);
      b.values.push_back(rows[i] * (plain[3 * i] + plain[3 * i + 1] + plain[3 * i + 2]));
      x.emplace_back(1 / columns[i]);
    }
  }
  const Workspace work;
  work.write("a.npy", npy(a));
  work.write("b.npy", npy(b));
  const Outcome outcome = work.solve("a.npy b.npy -o x.npy");
  CHECK(expect(0, outcome).at("worst_rcond").get<double>() > 0.01);
  CHECK(outcome.err.find("warning") == std::string::npos);
  const Values found = load(work.path("x.npy")).values;
  for (std::size_t i = 0; i < x.size(); ++i) CHECK(std::abs(found.at(i) / x[i] - 1.0) < 1e-14);
}

TEST_CASE(
    "solve: a singular matrix is reported though no pivot is exactly zero, and an infinite one is not") {
  const Workspace work;
  work.write("a.npy", npy({{2, 3, 3}, {1, 2, 3, 2, 2, 6, 3, 6, 9, 1, 0, 0, 0, INFINITY, 0, 0, 0, 1}}));
  const json report = expect(1, work.solve("a.npy"));
  CHECK(report.at("first_singular") == json::array({0}));
  CHECK(report.at("first_ill_conditioned") == json::array({0}));
  CHECK(report.at("first_not_finite") == json{1});
}

TEST_CASE("solve: refinement wins back the digits that elimination loses") {
  std::mt19937 random(10);
  constexpr std::int64_t batch = 40;
  Dense a{{batch, 3, 3}, Values(9 * batch, 100)};
  Dense b{{batch, 3}, Values(3 * batch, 600)};
  Dense x{{batch, 3}, Values(3 * batch)};
  for (std::int64_t row = 0; row < 3 * batch; ++row) {
    const auto extra = static_cast<double>(1 + random() % 5);
    x.values[row] = x_of_t[row % 3];
    a.values[3 * row + row % 3] += extra;
    b.values[row] += extra * x.values[row];
  }
  const Workspace work;
  work.write("a.npy", npy(a, "<f4"));
  work.write("b.npy", npy(b, "<f4"));
  expect(0, work.solve("a.npy b.npy -o x.npy"));
  // Condition numbers of a few hundred would leave errors near 1e-5.
  CHECK(distance(load(work.path("x.npy")), x) < 3e-7);
}

TEST_CASE("solve: padding leaves a last block's condition as it is, at any scale") {
  const Workspace work;
  for (const double scale : {0x1p-1000, 1.0, 0x1p1000}) {
    Dense a{{5, 5}, Values(25)};
    for (const int i : {0, 6, 12}) a.values[i] = 1;
    for (const int i : {18, 19, 24}) a.values[i] = scale;
    work.write("a.npy", npy(a));
    const json report = expect(0, work.solve("a.npy --blocks 3"));
    CHECK(report.at("ill_conditioned") == 0);
    CHECK(report.at("worst_rcond").get<double>() == doctest::Approx(0.25));
  }
}

TEST_CASE("solve: a solution that overflows is not finite") {
  const Workspace work;
  work.write("a.npy", npy({{3, 3}, scaled(matrix_t, 1e-300)}));
  work.write("b.npy", npy({{3}, scaled(b_of_t, 1e300)}));
  const json report = expect(1, work.solve("a.npy b.npy -o /dev/null"));
  CHECK(report.at("not_finite") == 1);
  CHECK(report.at("worst_residual").is_null());
}

TEST_CASE("solve: very many right-hand sides are all right") {
  // The host back end is slow at columns; the tests of chunks cross their edges there.
  const std::int64_t nrhs = on_gpu() ? 600'000 : 2'000;
  Dense b{{3, nrhs}, Values(3 * nrhs)};
  Dense x = b;
  for (std::int64_t place = 0; place < 3 * nrhs; ++place) {
    const auto factor = static_cast<double>(place % nrhs + 1);
    b.values[place] = b_of_t[place / nrhs] * factor;
    x.values[place] = x_of_t[place / nrhs] * factor;
  }
  const Workspace work;
  work.write("a.npy", npy({{3, 3}, matrix_t}));
  work.write("b.npy", npy(b, "<i4"));
  CHECK(expect(0, work.solve("a.npy b.npy -o x.npy")).at("nrhs") == nrhs);
  CHECK(distance(load(work.path("x.npy")), x) < 1e-8);
}

TEST_CASE("solve: the blocks of a Matrix Market file are solved with and without B") {
  const Workspace work;
  work.write("a.mtx",
             "%%MatrixMarket matrix coordinate integer general\n4 4 8\n"
             "4 4 5\n1 2 2\n1 3 1\n2 1 1\n2 2 1\n3 1 4\n3 3 2\n1 4 99\n");
  work.write("b.mtx", "%%MatrixMarket matrix array real general\n4 1\n7\n3\n10\n20\n");
  CHECK(expect(0, work.solve("a.mtx b.mtx --blocks 3 -o x.npy")).at("systems") == 2);
  CHECK(distance(load(work.path("x.npy")), {{4, 1}, {1, 2, 3, 4}}) < 1e-14);
  CHECK(expect(0, work.solve("a.mtx --blocks 3 -o x.npy")).at("worst_error").get<double>() < 1e-14);
  CHECK(distance(load(work.path("x.npy")), {{4}, Values(4, 1)}) < 1e-14);
}

TEST_CASE("solve: blocks say how many non-zero entries they drop, in every format") {
  const Workspace work;
  const Dense a{{4, 4}, {1, 2, 0, 5, 2, 1, 0, 0, 0, 0, 1, 7, 5, 0, 7, 1}};
  work.write("c.npy", npy(a));
  work.write("fortran.npy", npy(a, "<i4", true));
  work.write("a.mtx", "%%MatrixMarket matrix array real symmetric\n4 4\n1\n2\n0\n5\n1\n0\n0\n1\n7\n1\n");
  for (const std::string name : {"c.npy", "fortran.npy", "a.mtx"}) {
    const Outcome outcome = work.solve(name + " --blocks 3");
    CHECK(expect(0, outcome).at("dropped") == 4);
    CHECK_SAYS(outcome.err, name + ": --blocks drops 4 non-zero entries");
  }
  work.write("whole.npy", npy({{3, 3}, matrix_t}));
  const Outcome whole = work.solve("whole.npy --blocks 3");
  CHECK(expect(0, whole).at("dropped") == 0);
  CHECK(whole.err.find("drops") == std::string::npos);
}

TEST_CASE("solve: an algorithm can be forced") {
  const Workspace work;
  work.write("a.npy", npy({{3, 3}, matrix_t}));
  for (const std::string algorithm : {"cramer", "unrolled", "registers"}) {
    const json report = expect(0, work.solve("a.npy --algorithm " + algorithm));
    CHECK(report.at("algorithm") == algorithm);
    CHECK(residual(report) < 30);
    CHECK(report.at("ill_conditioned") == (algorithm == "cramer" ? json() : json(0)));
  }
  CHECK_SAYS(work.shell("shoal solve a.npy --algorithm cramer").out, "not estimated");
}

TEST_CASE("solve: an empty batch, order or set of right-hand sides succeeds") {
  const Workspace work;
  for (const auto& [a, b] : {std::pair<Dense, Dense>{{{0, 3, 3}, {}}, {{0, 3}, {}}},
                             {{{2, 0, 0}, {}}, {{2, 0}, {}}},
                             {{{1, 3, 3}, matrix_t}, {{1, 3, 0}, {}}}}) {
    work.write("a.npy", npy(a));
    work.write("b.npy", npy(b));
    const std::int64_t batch = b.shape[0];
    CHECK(expect(0, work.solve("a.npy b.npy -o x.npy --info info.npy")).at("systems") == batch);
    CHECK(load(work.path("x.npy")) == b);
    CHECK(load(work.path("info.npy")) == Dense{{batch}, Values(batch)});
  }
}

TEST_CASE("solve: X may replace B, through a link, and keeps its permissions") {
  namespace fs = std::filesystem;
  const Workspace work;
  work.write("a.npy", npy({{3, 3}, matrix_t}));
  work.write("b.npy", npy({{3}, b_of_t}));
  constexpr fs::perms private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(work.path("b.npy"), private_file);
  fs::create_symlink("b.npy", work.path("link.npy"));
  expect(0, work.solve("a.npy b.npy -o link.npy"));
  CHECK(distance(load(work.path("b.npy")), {{3}, x_of_t}) < 1e-14);
  CHECK(fs::status(work.path("b.npy")).permissions() == private_file);
  CHECK(work.names() == std::set<std::string>{"a.npy", "b.npy", "link.npy"});
}

TEST_CASE("solve: where X replaces B, a singular system keeps its B") {
  const Workspace work;
  work.write("a.npy", npy({{3, 3, 3}, joined({matrix_t, Values(9, 1), matrix_t})}));
  for (const bool fortran : {false, true}) {
    work.write("b.npy", npy({{3, 3}, joined({b_of_t, {4, 5, 6}, b_of_t})}, "<f8", fortran));
    const Outcome outcome = work.solve("a.npy b.npy -o b.npy");
    expect(1, outcome);
    CHECK_SAYS(outcome.err, "b.npy still holds B, and not X, where the system is singular: 1 (system 1)");
    CHECK(distance(load(work.path("b.npy")), {{3, 3}, joined({x_of_t, {4, 5, 6}, x_of_t})}) < 1e-14);
  }
  work.write("a.npy", npy({{4, 4}, {0, 2, 1, 0, 1, 1, 0, 0, 4, 0, 2, 0, 0, 0, 0, 0}}));
  work.write("b.npy", npy({{4, 2}, {7, 14, 3, 6, 10, 20, 8, 9}}));
  expect(1, work.solve("a.npy b.npy --blocks 3 -o b.npy"));
  CHECK(distance(load(work.path("b.npy")), {{4, 2}, {1, 2, 2, 4, 3, 6, 8, 9}}) < 1e-14);
}

TEST_CASE("solve: a run that a signal ends leaves the folder as it was") {
  const Workspace work;
  work.write("a.npy", npy({{1, 3, 3}, matrix_t}));
  work.write("b.npy", npy({{10'000, 3}, Values(30'000, 1)}));
  expect(0, work.solve("a.npy b.npy -o x.npy"));
  work.write("x.npy", "earlier");
  // Passing the limit on a file's size raises a signal at a known point: halfway through writing X.
  CHECK(work.solve("a.npy b.npy -o x.npy --info info.npy", "ulimit -c 0; ulimit -f 200;").status > 2);
  CHECK(read_file(work.path("x.npy")) == "earlier");
  CHECK(work.names() == std::set<std::string>{"a.npy", "b.npy", "x.npy"});
}

TEST_CASE("solve: matrices of the SuiteSparse collection give good ratios, or singular blocks" *
          doctest::test_suite("suitesparse") * doctest::skip()) {
  const char* folder = std::getenv("SHOAL_MATRIX_DIR");
  if (folder == nullptr) return skip("SHOAL_MATRIX_DIR is not set");
  std::set<std::string> matrices = {"b1_ss.mtx", "LFAT5.mtx", "west0067.mtx", "young1c.mtx"};
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".mtx") matrices.insert(file.path().filename());
  }
  const Workspace work;
  const std::string prefix = "'" + std::filesystem::absolute(folder).string() + "'/";
  for (const std::string& matrix : matrices) {
    CAPTURE(matrix);
    CHECK(residual(expect(0, work.solve(prefix + matrix + (matrix == "young1c.mtx" ? " --blocks 29" : "")))) <
          30);
  }
  const json report = expect(1, work.solve(prefix + "west0067.mtx --blocks 3"));
  CHECK(report.at("systems") == 23);
  CHECK(report.at("singular") == 23);
}

}  // namespace
}  // namespace shoal::test
