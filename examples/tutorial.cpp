// The program of docs/tutorial.md: the gradient of a temperature field in every cell of a tetrahedral mesh.
// It runs on the GPU or, given any argument, on the host back end, and checks its own answers.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

namespace {

using Point = std::array<double, 3>;
using Cell = std::array<Point, 4>;  // the corners of a tetrahedron
using Mesh = std::vector<Cell>;

constexpr std::int64_t cells = 1000;
constexpr Point slope = {2, -3, 5};

// Coordinate j of the edge from corner 0 to corner i + 1.
double edge(const Cell& cell, int i, int j) { return cell[i + 1][j] - cell[0][j]; }

// The rise in temperature along that edge. The field's gradient is time * slope.
double rise(const Cell& cell, int i, double time) {
  return time * (slope[0] * edge(cell, i, 0) + slope[1] * edge(cell, i, 1) + slope[2] * edge(cell, i, 2));
}

// Every corner is moved a little, so that no two cells have the same matrix and none is symmetric.
Mesh make_mesh() {
  Mesh mesh(cells, {{{0, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}}});
  double phase = 0;
  for (Cell& cell : mesh) {
    for (Point& corner : cell) {
      for (double& coordinate : corner) coordinate += 0.1 * std::sin(++phase);
    }
  }
  return mesh;
}

void squash(Cell& cell, double factor) {
  for (Point& corner : cell) corner[2] *= factor;
}

void require(bool holds, const std::string& claim) {
  if (!holds) throw std::runtime_error("it is not true that " + claim);
}

void check_gradient(const Point& gradient, double time) {
  for (int j = 0; j < 3; ++j) require(std::abs(gradient[j] - time * slope[j]) < 1e-12, "a gradient is right");
}

void first_solve(const shoal::Engine& engine, const Mesh& mesh) {
  std::vector<double> matrices(9 * cells);
  std::vector<double> rises(3 * cells);
  for (std::int64_t k = 0; k < cells; ++k) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) matrices[9 * k + (3 * j + i)] = edge(mesh[k], i, j);
      rises[3 * k + i] = rise(mesh[k], i, 1);
    }
  }
  const shoal::Buffer<double> a(engine, matrices);
  const shoal::Buffer<double> b(engine, rises);
  shoal::Buffer<double> x(engine, 3 * cells);

  const shoal::Plan solve = engine.plan(shoal::Gesv{.type = shoal::Type::f64, .n = 3});
  solve.run({.batch = cells, .a = a.data(), .b = b.data(), .x = x.data()});

  const std::vector<double> g = x.to_vector();
  for (std::int64_t k = 0; k < cells; ++k) check_gradient({g[3 * k], g[3 * k + 1], g[3 * k + 2]}, 1);
  std::cout << "The gradient in cell 0 is " << g[0] << ", " << g[1] << ", " << g[2] << ".\n";
}

// A record of four numbers for each edge of each cell.
std::vector<double> edge_records(const Mesh& mesh) {
  std::vector<double> records;
  for (const Cell& cell : mesh) {
    for (int i = 0; i < 3; ++i)
      records.insert(records.end(), {edge(cell, i, 0), edge(cell, i, 1), edge(cell, i, 2), rise(cell, i, 1)});
  }
  return records;
}

constexpr shoal::Layout by_records = shoal::Layout::row_major(4);

void solve_from_records(const shoal::Engine& engine, const Mesh& mesh) {
  const shoal::Buffer<double> records(engine, edge_records(mesh));
  shoal::Buffer<double> x(engine, 3 * cells);

  const shoal::Plan solve =
      engine.plan(shoal::Gesv{.n = 3, .a = by_records, .b = by_records, .x = shoal::Layout::interleaved()});
  solve.run({.batch = cells, .a = records.data(), .b = records.data() + 3, .x = x.data()});

  const std::vector<double> g = x.to_vector();
  for (std::int64_t k = 0; k < cells; ++k) check_gradient({g[k], g[cells + k], g[2 * cells + k]}, 1);
}

// Returns 1 for each cell whose gradient can be trusted, and 0 for the others.
std::vector<std::int32_t> find_sound_cells(const shoal::Engine& engine, const Mesh& mesh) {
  const shoal::Buffer<double> records(engine, edge_records(mesh));
  shoal::Buffer<double> x(engine, 3 * cells);
  shoal::Buffer<double> rcond(engine, cells);
  shoal::Buffer<std::int32_t> info(engine, cells);
  shoal::Buffer<std::int32_t> failures(engine, std::vector<std::int32_t>{0});

  const shoal::Plan solve = engine.plan(shoal::Gesv{
      .n = 3, .a = by_records, .b = by_records, .x = shoal::Layout::column_major(), .rcond = true});
  solve.run({.batch = cells,
             .a = records.data(),
             .b = records.data() + 3,
             .x = x.data(),
             .info = info.data(),
             .failures = failures.data(),
             .rcond = rcond.data()});

  std::cout << "Failed systems: " << failures.to_vector()[0] << ".\n";
  const std::vector<std::int32_t> infos = info.to_vector();
  const std::vector<double> rconds = rcond.to_vector();
  const std::vector<double> g = x.to_vector();
  std::vector<std::int32_t> sound(cells, 0);
  for (std::int64_t k = 0; k < cells; ++k) {
    if (infos[k] != 0) {
      require(std::isnan(g[3 * k]), "a failed system's x is NaN");
      std::cout << "Cell " << k << " is flat: info is " << infos[k] << ".\n";
    } else if (rconds[k] > 1e-8) {
      check_gradient({g[3 * k], g[3 * k + 1], g[3 * k + 2]}, 1);
      sound[k] = 1;
    } else {
      std::cout << "Cell " << k << " is a sliver: info is 0, but rcond is below 1e-8.\n";
    }
  }
  return sound;
}

void step_in_time(const shoal::Engine& engine, const Mesh& mesh, const std::vector<std::int32_t>& sound) {
  shoal::Buffer<double> lu(engine, edge_records(mesh));
  shoal::Buffer<std::int32_t> pivots(engine, 3 * cells);
  const shoal::Plan factor = engine.plan(shoal::Getrf{.n = 3, .a = by_records});
  factor.run({.batch = cells, .a = lu.data(), .pivots = pivots.data()});

  const shoal::Plan apply = engine.plan(shoal::Getrs{.n = 3, .a = by_records, .masked = true});
  const shoal::Buffer<std::int32_t> mask(engine, sound);
  shoal::Buffer<double> b(engine, 3 * cells);
  shoal::Buffer<double> x(engine, std::vector<double>(3 * cells, 0));
  for (int time = 1; time <= 5; ++time) {
    std::vector<double> rises;
    for (const Cell& cell : mesh) {
      for (int i = 0; i < 3; ++i) rises.push_back(rise(cell, i, time));
    }
    b.upload(rises);
    apply.run({.batch = cells,
               .a = lu.data(),
               .pivots = pivots.data(),
               .b = b.data(),
               .x = x.data(),
               .mask = mask.data()});

    const std::vector<double> g = x.to_vector();
    for (std::int64_t k = 0; k < cells; ++k)
      check_gradient({g[3 * k], g[3 * k + 1], g[3 * k + 2]}, sound[k] == 1 ? time : 0);
  }
}

}  // namespace

int main(int argc, char**) try {
  const shoal::Engine engine({.device = argc > 1 ? shoal::Device::host() : shoal::Device::cuda()});
  Mesh mesh = make_mesh();
  first_solve(engine, mesh);
  solve_from_records(engine, mesh);

  squash(mesh[7], 0);
  squash(mesh[12], 1e-10);
  step_in_time(engine, mesh, find_sound_cells(engine, mesh));
  std::cout << "Every answer is right.\n";
} catch (const std::exception& error) {
  std::cerr << "tutorial: " << error.what() << '\n';
  return EXIT_FAILURE;
}
