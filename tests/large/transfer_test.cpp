// The ways in and out.
#include <fstream>

#include "files.hpp"
#include "shared_folder.hpp"

namespace shoal::test::large_rig {
namespace {

Dense in_c_order(const Matrix& matrix) {
  return {{matrix.rows(), matrix.columns()}, applied(Op::transpose, matrix).values()};
}

/// Of this process, in all.
Index bytes_read() {
  std::string key;
  Index count = 0;
  std::ifstream("/proc/self/io") >> key >> count;
  return count;
}

TEST_CASE("transfer: entries keep their places on any grid, from and to any rank and layout") {
  reference::Random random("transfer");
  for (int rows = 1; rows <= world()->size(); ++rows) {
    if (world()->size() % rows != 0) continue;
    const Grid grid = make_grid({.rows = rows, .block = static_cast<int>(random.between(3, 9))});
    const Index m = random.between(1, 30);
    // One process cuts its matrix into pieces of 500.
    const Index n = world()->size() == 1 ? 1203 : random.between(1, 30);
    const int root = static_cast<int>(random.below(world()->size()));
    INFO(m, " x ", n, " on ", rows, " rows, with root ", root);
    const Matrix a = random.matrix(Type::c128, m, n);
    const bool has_it = world()->rank() == root;

    const auto made = large::Matrix::generate(grid, m, n, [&](Index i, Index j) { return a(i, j); });
    CHECK(made.gather<Value>(root) == (has_it ? a.values() : Values()));
    CHECK(collected(adjoint(made)) == applied(Op::adjoint, a));

    Matrix padded(n + 2, m, 7.0);
    made.gather_into(has_it ? padded.values().data() : nullptr, {root, Layout::row_major(n + 2)});
    if (has_it) CHECK(leading(padded, n, m) == applied(Op::transpose, a));
    CHECK(padded(n, 0) == 7.0);
    const Value* const values = has_it ? padded.values().data() : nullptr;
    CHECK(collected(large::Matrix::scatter(grid, m, n, values, {root, Layout::row_major(n + 2)})) == a);
    CHECK(collected(large::Matrix::scatter(grid, n, m, values, {root, Layout::column_major(n + 2)})) ==
          applied(Op::transpose, a));
  }
}

TEST_CASE("transfer: a copy is deep, and an operation leaves what it was not moved") {
  const Grid grid = make_grid();
  const Matrix t = Matrix::by_rows({{0, 2, 1}, {1, 1, 0}, {4, 0, 2}});
  const large::Matrix a = spread(grid, Type::f32, t);
  const std::vector<float> b{7, 3, 10};
  const std::vector<float> x = large::solve(a, large::Matrix::scatter(grid, 3, 1, b.data())).gather<float>();
  if (is_root()) CHECK(x == std::vector<float>{1, 2, 3});
  large::Matrix twice = a;
  twice.update(
      [](const large::Piece& piece) { piece.for_each([](Index, Index, Value& value) { value *= 2; }); });
  CHECK(collected(twice) == t * 2.0);
  CHECK(collected(a) == t);
  CHECK(a.diagonal() == Values{0, 1, 2});
}

TEST_CASE("files: any byte order, order of axes and version gives the same matrix, and so does a saved one") {
  const Grid grid = make_grid();
  const SharedFolder folder;
  reference::Random random("files");
  const Matrix a = random.integers(Type::f64, 19, 27);
  int version = 0;
  for (const char* descr : {"<f8", ">f4", ">i2", "<c8", ">c16"}) {
    INFO(std::string(descr));
    const auto path = folder.file(descr + 1, npy(in_c_order(a), descr, version % 2 == 1, 1 + version % 3));
    ++version;
    CHECK(collected(large::Matrix::load(grid, path)) == a);
  }
  CHECK(large::Matrix::load(grid, folder.path("f4")).type() == Type::f32);
  CHECK(large::Matrix::load(grid, folder.path("f4"), Type::c128).type() == Type::c128);
  CHECK(collected(large::Matrix::load(grid, folder.file("b", npy({{3}, {7, 3, 10}})))) ==
        Matrix::column({7, 3, 10}));

  const Matrix z = random.matrix(Type::c64, 19, 27);
  spread(grid, Type::c64, z).save(folder.path("it's {a} b.npy"));
  CHECK(load(folder.path("it's {a} b.npy")) == in_c_order(z));
}

TEST_CASE("files: a rank reads only its own part") {
  const Grid grid = make_grid();
  const SharedFolder folder;
  const auto path = folder.file("a.npy", npy(in_c_order(Matrix(2 * usual_order, usual_order, 1.0))));
  const Index before = bytes_read();
  const large::Matrix a = large::Matrix::load(grid, path);
  const Index read = bytes_read() - before;
  Index own = 0;
  for (const large::Piece& piece : a.own_pieces()) own += piece.rows * piece.columns * Index{sizeof(double)};
  CHECK(read >= own);
  // The rest is the header, and the count itself.
  CHECK(read < own + 1024);
}

}  // namespace
}  // namespace shoal::test::large_rig
