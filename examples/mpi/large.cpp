// Usage: mpirun -n RANKS mpi_large [ORDER [cuda|host]]
// Solves with one large matrix and finds its singular values, with a GPU for each rank. No rank ever holds
// the whole matrix.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>
#include <string>

#include <shoal/large_mpi.hpp>

namespace {

namespace large = shoal::large;

bool run(large::Index n, shoal::Device device) {
  const large::Grid grid(large::ranks_of(MPI_COMM_WORLD), {.device = device});

  // The covariance of a random walk. Its row sums and its singular values are known.
  auto a = large::Matrix::generate(grid, n, n, [](double i, double j) { return std::min(i, j) + 1; });
  const auto order = static_cast<double>(n);
  auto b = large::Matrix::generate(grid, n, 1, [&](double i, double) { return (i + 1) * (order - i / 2); });

  const std::vector<double> x = large::solve(a, std::move(b)).gather<double>();  // on rank 0
  const large::Svd svd = large::svd(std::move(a));

  double error = 0;
  for (const double value : x) error = std::max(error, std::abs(value - 1));
  const double largest = std::pow(2 * std::sin(std::numbers::pi / (4 * order + 2)), -2);
  if (grid.ranks().rank() == 0) {
    std::cout << "order " << n << " on " << grid.rows() << " x " << grid.columns() << " ranks, with "
              << name(grid.library()) << "\nx is within " << error
              << " of all ones\nthe largest singular value is " << svd.values.at(0) << ", and should be "
              << largest << '\n';
  }
  return error < 1e-13 * order * order && std::abs(svd.values.at(0) / largest - 1) < 1e-10;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  bool right = false;
  try {
    const bool on_host = argc > 2 && std::string(argv[2]) == "host";
    right =
        run(argc > 1 ? std::stoll(argv[1]) : 4000, on_host ? shoal::Device::host() : shoal::Device::cuda());
  } catch (const std::exception& error) {
    // Every rank gets the same error, so none needs MPI_Abort.
    std::cerr << error.what() + std::string("\n");
  }
  MPI_Finalize();
  return right ? 0 : 1;
}
