// Usage: mpirun -n RANKS mpi_ranks [auto|host|cuda]
// Each rank takes a GPU of its node and solves its share of a batch. All use one kernel cache, which needs
// no coordination: ranks that miss at the same moment each compile, and a later job compiles nothing.
#include <mpi.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

namespace {

constexpr int order = 4;
constexpr std::int64_t systems = 10'001;

int rank_in(MPI_Comm communicator) {
  int rank = 0;
  MPI_Comm_rank(communicator, &rank);
  return rank;
}

int rank_on_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  const int rank = rank_in(node);
  MPI_Comm_free(&node);
  return rank;
}

shoal::Device choose_device(const std::string& wish) {
  const int local_rank = rank_on_node();
  const int gpus = wish == "host" ? 0 : shoal::Device::cuda_count();
  // Also right where the scheduler shows each rank only its own GPU.
  if (gpus > 0) return shoal::Device::cuda(local_rank % gpus);
  // With no GPU to give, the engine says what is missing.
  if (wish == "cuda") return shoal::Device::cuda();
  if (local_rank == 0) std::cout << (wish == "host" ? "as asked" : "no GPU") << ": using the host back end\n";
  return shoal::Device::host();
}

// Solves the systems from `first` to `end`, and returns how many came out right. System k has the solution
// k + 1, k + 2, ...
std::int64_t solve_share(const shoal::Engine& engine, std::int64_t first, std::int64_t end) {
  const shoal::Gesv problem{.type = shoal::Type::f64, .n = order};
  engine.prepare(problem);  // compiles while the matrices are assembled

  const std::int64_t batch = end - first;
  const auto solution = [first](std::int64_t k, int i) { return static_cast<double>(first + k + i + 1); };
  std::vector<double> a(batch * order * order);
  std::vector<double> b(batch * order);
  for (std::int64_t k = 0; k < batch; ++k) {
    for (int j = 0; j < order; ++j) {
      for (int i = 0; i < order; ++i) {
        const double entry = i == j ? order : std::sin(solution(k, i * order + j));
        a[(k * order + j) * order + i] = entry;
        b[k * order + i] += entry * solution(k, j);
      }
    }
  }

  const shoal::Buffer device_a(engine, a);
  shoal::Buffer device_b(engine, b);
  shoal::Buffer<std::int32_t> device_info(engine, batch);
  engine.plan(problem).run({.batch = batch,
                            .a = device_a.data(),
                            .b = device_b.data(),
                            .x = device_b.data(),
                            .info = device_info.data()});
  const std::vector<double> x = device_b.to_vector();
  const std::vector<std::int32_t> info = device_info.to_vector();

  std::int64_t right = 0;
  for (std::int64_t k = 0; k < batch; ++k) {
    bool close = info[k] == 0;
    for (int i = 0; i < order; ++i) close = close && std::abs(x[k * order + i] / solution(k, i) - 1) < 1e-12;
    if (close) ++right;
  }
  return right;
}

bool run(const std::string& wish) {
  const int rank = rank_in(MPI_COMM_WORLD);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const shoal::Engine engine({.device = choose_device(wish)});
  const std::int64_t right = solve_share(engine, systems * rank / ranks, systems * (rank + 1) / ranks);

  const shoal::Counters counters = engine.counters();
  std::array<std::int64_t, 5> totals{right, engine.device().is_host() ? 0 : 1, counters.compiled,
                                     counters.disk_hits, counters.unstored};
  MPI_Allreduce(MPI_IN_PLACE, totals.data(), totals.size(), MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  const auto [solved, on_gpus, compiled, read, unstored] = totals;
  if (rank == 0) {
    std::cout << ranks << " ranks (" << on_gpus << " on GPUs) solved " << solved << " of " << systems
              << " systems\nkernels: " << compiled << " compiled, " << read << " read from the cache, "
              << unstored << " not stored\n";
  }
  return solved == systems;
}

}  // namespace

int main(int argc, char** argv) {
  // Shoal's threads never call MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const std::string wish = argc > 1 ? argv[1] : "auto";
  int status = 2;
  if (argc <= 2 && (wish == "auto" || wish == "host" || wish == "cuda")) {
    try {
      status = run(wish) ? 0 : 1;
    } catch (const std::exception& error) {
      std::cerr << "rank " + std::to_string(rank_in(MPI_COMM_WORLD)) + ": " + error.what() + "\n";
      // The other ranks would wait for this one for ever.
      MPI_Abort(MPI_COMM_WORLD, 3);
    }
  } else if (rank_in(MPI_COMM_WORLD) == 0) {
    std::cerr << "usage: mpirun -n RANKS mpi_ranks [auto|host|cuda]\n";
  }
  MPI_Finalize();
  return status;
}
