// Takes the heat equation through time on a cube whose faces are held at zero, by Douglas's ADI scheme. A
// step solves a tridiagonal system along every line of the grid, for each axis in turn, in the grid's own
// memory.
//
// The start is a product of sines, which decays at a known rate. Give any argument to use the GPU.
#include <array>
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

#include <shoal/shoal.hpp>

namespace {

constexpr double pi = std::numbers::pi;
constexpr int inner = 15;        // unknowns along an axis
constexpr int side = inner + 2;  // with the faces
constexpr std::array steps{1, side, side* side};
constexpr int first_inner = steps[0] + steps[1] + steps[2];

constexpr double spacing = 1.0 / (inner + 1);
constexpr double time_step = 0.004;
constexpr int time_steps = 10;
constexpr double ratio = time_step / (spacing * spacing);

template <class Visit>
void for_each_inner_cell(Visit visit) {
  for (int z = 1; z <= inner; ++z) {
    for (int y = 1; y <= inner; ++y) {
      for (int x = 1; x <= inner; ++x)
        visit(x + y * steps[1] + z * steps[2], x * spacing, y * spacing, z * spacing);
    }
  }
}

double exact(double x, double y, double z, double time) {
  return std::exp(-3 * pi * pi * time) * std::sin(pi * x) * std::sin(pi * y) * std::sin(pi * z);
}

// A member of the batch is a plane of the grid, whose lines are the columns of a matrix.
class Axis {
 public:
  Axis(const shoal::Engine& engine, int axis)
      : plan_(engine.plan(shoal::Gtsv{
            .n = inner,
            .lines = inner,
            .a = shoal::Layout::shared(),
            .b = axis == 0 ? shoal::Layout::column_major(steps[1]) : shoal::Layout::row_major(steps[axis])})),
        plane_step_(steps[axis == 2 ? 1 : 2]) {}

  void solve(const double* beside, const double* middle, double* grid, std::int32_t* info,
             std::int32_t* failures) const {
    const shoal::Operand planes(grid + first_inner, plane_step_);
    plan_.run({.batch = inner,
               .b = planes,
               .x = planes,
               .info = info,
               .failures = failures,
               .dl = beside,
               .d = middle,
               .du = beside});
  }

 private:
  shoal::Plan plan_;
  int plane_step_;
};

}  // namespace

int main(int argc, char**) try {
  const shoal::Engine engine({.device = argc > 1 ? shoal::Device::cuda() : shoal::Device::host()});
  const std::array axes{Axis(engine, 0), Axis(engine, 1), Axis(engine, 2)};
  const shoal::Buffer beside(engine, std::vector(inner - 1, -ratio / 2));
  const shoal::Buffer middle(engine, std::vector(inner, 1 + ratio));
  shoal::Buffer<std::int32_t> info(engine, inner * inner);
  shoal::Buffer failures(engine, std::vector<std::int32_t>{0});

  std::vector<double> u(side * side * side);
  for_each_inner_cell([&](int cell, double x, double y, double z) { u[cell] = exact(x, y, z, 0); });
  std::vector<double> change(u.size());
  shoal::Buffer<double> grid(engine, u.size());
  for (int step = 0; step < time_steps; ++step) {
    // A real code would have a kernel for this explicit part, and leave its data on the device.
    for_each_inner_cell([&](int cell, double, double, double) {
      change[cell] = 0;
      for (const int next : steps) change[cell] += ratio * (u[cell - next] - 2 * u[cell] + u[cell + next]);
    });
    grid.upload(change);
    for (const Axis& axis : axes)
      axis.solve(beside.data(), middle.data(), grid.data(), info.data(), failures.data());
    grid.download(change);
    for (std::size_t cell = 0; cell < u.size(); ++cell) u[cell] += change[cell];
  }

  const double end = time_steps * time_step;
  double error = 0;
  for_each_inner_cell(
      [&](int cell, double x, double y, double z) { error += std::abs(u[cell] - exact(x, y, z, end)); });
  error /= inner * inner * inner * exact(0.5, 0.5, 0.5, end);
  std::cout << "After " << time_steps << " steps the mean error is " << error << " of the peak\n";
  // The scheme's own error is of second order in the spacing.
  return failures.to_vector()[0] == 0 && error < spacing * spacing / 2 ? 0 : 1;
} catch (const shoal::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
