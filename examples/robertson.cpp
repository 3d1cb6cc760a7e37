// Robertson's stiff kinetics in many cells, each with its own rates:
//
//   A -> B (k1)      B + B -> C + B (k2)      B + C -> A + C (k3)
//
// Every backward Euler step takes a few Newton iterations, and every iteration solves one system of order 3
// a cell, all in one batch. To need no CUDA compiler, this program assembles the systems on the CPU; a real
// solver would do that in a kernel of its own and copy nothing.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

namespace {

constexpr int species = 3;
using Vector = std::array<double, species>;
using Matrix = std::array<Vector, species>;

constexpr double first_time = 1e-4;
constexpr double end_time = 40;
constexpr int steps = 400;
constexpr int max_iterations = 10;

// The solution for the classic rates at t = 40, from a Radau IIA integration with a tolerance of 1e-12.
constexpr Vector reference = {0.7158270687, 9.185534765e-6, 0.2841637457};
// What a first-order method can reach in this many steps.
constexpr double reference_tolerance = 1e-2;
constexpr double mass_tolerance = 1e-12;
constexpr double newton_tolerance = 1e-9;

struct Cell {
  double k1 = 0.04;
  double k2 = 3e7;
  double k3 = 1e4;
  Vector y = {1, 0, 0};

  [[nodiscard]] Vector derivative() const {
    const double made = k1 * y[0] - k3 * y[1] * y[2];
    const double spent = k2 * y[1] * y[1];
    return {-made, made - spent, spent};
  }

  [[nodiscard]] Matrix jacobian() const {
    return {
        {{-k1, k3 * y[2], k3 * y[1]}, {k1, -k3 * y[2] - 2 * k2 * y[1], -k3 * y[1]}, {0, 2 * k2 * y[1], 0}}};
  }
};

/// The first cell has the classic rates, and the others up to four times more or less of each.
std::vector<Cell> make_cells(std::size_t count) {
  std::mt19937 random(1966);
  std::uniform_real_distribution<double> exponent(-2, 2);
  std::vector<Cell> cells(count);
  for (std::size_t k = 1; k < count; ++k) {
    for (double* rate : {&cells[k].k1, &cells[k].k2, &cells[k].k3}) *rate *= std::exp2(exponent(random));
  }
  return cells;
}

class Integrator {
 public:
  Integrator(const shoal::Engine& engine, std::size_t cells)
      : plan_(engine.plan(
            shoal::Gesv{.type = shoal::Type::f64, .n = species, .a = shoal::Layout::row_major()})),
        matrices_(cells * species * species),
        vectors_(cells * species),
        a_(engine, matrices_.size()),
        b_(engine, vectors_.size()),
        info_(engine, cells),
        failures_(engine, std::vector<std::int32_t>{0}) {}

  /// Solves y - start - h f(y) = 0 in every cell, and returns the number of iterations.
  int step(std::vector<Cell>& cells, double h) {
    const std::vector<Cell> start = cells;
    for (int iteration = 1; iteration <= max_iterations; ++iteration) {
      assemble(cells, start, h);
      solve(static_cast<std::int64_t>(cells.size()));
      if (correct(cells)) return iteration;
    }
    throw std::runtime_error("Newton's method did not converge in a step of " + std::to_string(h));
  }

  [[nodiscard]] const shoal::Plan& plan() const { return plan_; }

 private:
  void assemble(const std::vector<Cell>& cells, const std::vector<Cell>& start, double h) {
    auto matrix = matrices_.begin();
    auto vector = vectors_.begin();
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const Vector f = cells[k].derivative();
      const Matrix jacobian = cells[k].jacobian();
      for (int i = 0; i < species; ++i) {
        *vector++ = start[k].y[i] - cells[k].y[i] + h * f[i];
        for (int j = 0; j < species; ++j) *matrix++ = (i == j ? 1 : 0) - h * jacobian[i][j];
      }
    }
  }

  void solve(std::int64_t batch) {
    a_.upload(matrices_);
    b_.upload(vectors_);
    plan_.run({.batch = batch,
               .a = a_.data(),
               .b = b_.data(),
               .x = b_.data(),
               .info = info_.data(),
               .failures = failures_.data()});
    b_.download(vectors_);
    if (const std::int32_t count = failures_.to_vector().front(); count != 0) {
      throw std::runtime_error(std::to_string(count) + " Newton matrices were singular");
    }
  }

  /// Applies the corrections, and says whether all were negligible. A NaN is not.
  bool correct(std::vector<Cell>& cells) const {
    bool converged = true;
    auto correction = vectors_.begin();
    for (Cell& cell : cells) {
      for (double& y : cell.y) {
        y += *correction;
        converged &= std::abs(*correction++) <= newton_tolerance * (std::abs(y) + 1e-6);
      }
    }
    return converged;
  }

  shoal::Plan plan_;
  std::vector<double> matrices_;
  std::vector<double> vectors_;  // Residuals before a solve, and corrections after it.
  shoal::Buffer<double> a_;
  shoal::Buffer<double> b_;
  shoal::Buffer<std::int32_t> info_;
  shoal::Buffer<std::int32_t> failures_;
};

shoal::Engine gpu_or_host() {
  try {
    shoal::Engine gpu;
    std::cout << "Device: " << gpu.device_name() << '\n';
    return gpu;
  } catch (const shoal::Error& error) {
    if (error.kind() != shoal::Error::Kind::unavailable) throw;
    std::cout << "No GPU: " << error.what() << "\nDevice: the host back end, with fewer cells\n";
    return shoal::Engine({.device = shoal::Device::host()});
  }
}

bool check(const char* what, double value, double limit) {
  std::cout << what << ": " << value << (value <= limit ? ", within " : ", FAILS the limit of ") << limit
            << '\n';
  return value <= limit;
}

bool check_results(const std::vector<Cell>& cells) {
  double mass_error = 0;
  for (const Cell& cell : cells)
    mass_error = std::max(mass_error, std::abs(cell.y[0] + cell.y[1] + cell.y[2] - 1));

  const Vector& y = cells.front().y;
  double error = 0;
  for (int i = 0; i < species; ++i) error = std::max(error, std::abs(y[i] / reference[i] - 1));

  std::cout << "Classic rates at t = " << end_time << ": A = " << y[0] << ", B = " << y[1] << ", C = " << y[2]
            << '\n';
  const bool accurate = check("Relative distance from the reference", error, reference_tolerance);
  return check("Worst change of mass in a cell", mass_error, mass_tolerance) && accurate;
}

}  // namespace

int main() try {
  const shoal::Engine engine = gpu_or_host();
  std::vector<Cell> cells = make_cells(engine.device().is_host() ? 200 : 50'000);
  Integrator integrator(engine, cells.size());
  std::cout << "Kernel: " << integrator.plan().info().kernel << std::endl;

  // The solution changes on a logarithmic scale of time, so the steps grow geometrically.
  std::size_t iterations = 0;
  double time = 0;
  for (int step = 0; step < steps; ++step) {
    const double next = first_time * std::pow(end_time / first_time, step / (steps - 1.0));
    iterations += integrator.step(cells, next - time);
    time = next;
  }

  std::cout << cells.size() << " cells, " << steps << " steps, " << iterations
            << " Newton iterations: " << iterations * cells.size() << " systems solved, none singular\n";
  return check_results(cells) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << "robertson: " << error.what() << '\n';
  return EXIT_FAILURE;
}
