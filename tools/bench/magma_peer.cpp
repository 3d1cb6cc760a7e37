// MAGMA's batched routines, from a library opened at run time. Where a routine waits for its stream, as those
// of 2.6 do, the wait is timed with it.
#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "gpu.hpp"
#include "magma_memory.hpp"
#include "peer.hpp"
#include "shared_library.hpp"

namespace shoal::bench {
namespace {

using Queue = struct MagmaQueue*;
using Gesv = int(int n, int nrhs, void** a, int lda, int** pivots, void** b, int ldb, int* info, int batch,
                 Queue);
using Getrf = int(int m, int n, void** a, int lda, int** pivots, int* info, int batch, Queue);
using Getrs = int(int op, int n, int nrhs, void** a, int lda, int** pivots, void** b, int ldb, int batch,
                  Queue);
using SetPointers = void(int** pointers, int* first, int ld, int row, int column, int stride, int count,
                         Queue);
using CreateQueue = void(int device, cudaStream_t, void* cublas, void* cusparse, Queue*, const char* function,
                         const char* file, int line);
using DestroyQueue = void(Queue, const char* function, const char* file, int line);

constexpr int no_transpose = 111;
constexpr std::int64_t launch_limit = 65534;  // the systems that MAGMA puts along a grid's third dimension

void check_magma(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("MAGMA returned error {}", status));
}

// Lazily, because PyTorch's libraries may name functions that the cuBLAS already loaded is too old to have.
detail::SharedLibrary load_magma(const std::string& path) {
  return {{path},
          {"no usable MAGMA", "Give --magma the path of its library"},
          detail::SharedLibrary::Loading::lazily};
}

std::string release_of(const detail::SharedLibrary& library) {
  // Each number has room for 64 bits, and a build that fills them cannot share pivots with Shoal.
  int numbers[3][2] = {{0, -1}, {0, -1}, {0, -1}};
  library.get<void(int*, int*, int*)>("magma_version")(numbers[0], numbers[1], numbers[2]);
  if (numbers[0][1] != -1) throw std::runtime_error("this MAGMA has 64-bit integers; use a build with 32");
  return fmt::format("MAGMA {}.{}.{}", numbers[0][0], numbers[1][0], numbers[2][0]);
}

struct Routines {
  Gesv* gesv = nullptr;  // PyTorch's MAGMA lacks it
  Getrf* getrf = nullptr;
  Getrs* getrs = nullptr;
};

class Magma final : public Peer {
 public:
  Magma(const std::string& path, const Engine& engine, Arena& arena)
      : library_(load_magma(path)),
        release_(release_of(library_)),
        arena_(arena),
        pivot_pointers_(engine, arena.max_batch) {
    int device = 0;
    check(cudaGetDevice(&device));
    check_magma(library_.get<int()>("magma_init")());
    // A plain queue would make a stream of its own, which is not the one that is timed.
    library_.get<CreateQueue>("magma_queue_create_from_cuda_internal")(device, nullptr, nullptr, nullptr,
                                                                       &queue_, __func__, __FILE__, __LINE__);
  }

  ~Magma() override {
    destroy_queue_(queue_, "~Magma", __FILE__, __LINE__);
    release_idle_magma_memory();
  }

  [[nodiscard]] std::string release() const override { return release_; }

  std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t count) override {
    // MAGMA's transposed getrs gives the unit diagonal to U, and so a wrong answer.
    if (!is_lapack_lu(problem) || problem.op != Op::none) return {};
    release_idle_magma_memory();

    // Covers every batch that can lie in the arena.
    const std::int64_t systems =
        std::min(arena_.max_batch, static_cast<std::int64_t>(arena_.pivots.size()) / problem.n);
    set_pointers_(pivot_pointers_.data(), arena_.pivots.data(), 1, 0, 0, static_cast<int>(problem.n),
                  static_cast<int>(systems), queue_);

    const auto symbol = [&](const char* routine) {
      return fmt::format("magma_{}{}_batched", "sdcz"[static_cast<int>(problem.type)], routine);
    };
    const bool both = problem.factors() && problem.solves();
    const Routines routines{.gesv = both ? library_.find<Gesv>(symbol("gesv")) : nullptr,
                            .getrf = library_.get<Getrf>(symbol("getrf")),
                            .getrs = library_.get<Getrs>(symbol("getrs"))};
    const auto in_calls_of = [&](std::int64_t limit) {
      return Solver{.name = fmt::format("{}{} a call", routines.gesv != nullptr ? "gesv, " : "", limit),
                    .run = [this, routines, limit](const Batch& batch) {
                      for (std::int64_t first = 0; first < batch.count; first += limit)
                        run(routines, batch, first, static_cast<int>(std::min(limit, batch.count - first)));
                    }};
    };
    // MAGMA splits a longer batch kernel by kernel. Splitting it first costs more calls, but can keep the
    // factors in the L2 cache between kernels.
    if (count <= launch_limit) return {in_calls_of(count)};
    return {in_calls_of(count), in_calls_of(launch_limit)};
  }

 private:
  void run(const Routines& routines, const Batch& batch, std::int64_t first, int count) {
    const generator::Problem& problem = batch.problem;
    const int n = static_cast<int>(problem.n);
    const int nrhs = static_cast<int>(problem.nrhs);
    const int lda = static_cast<int>(batch.a.ld());
    const int ldx = static_cast<int>(batch.x.ld());
    void** a = batch.a.pointers + first;
    void** x = batch.x.pointers + first;
    int** pivots = pivot_pointers_.data() + (batch.pivots - arena_.pivots.data()) / n + first;
    int* info = batch.info + first;
    if (routines.gesv != nullptr) {
      check_magma(routines.gesv(n, nrhs, a, lda, pivots, x, ldx, info, count, queue_));
      return;
    }
    if (problem.factors()) check_magma(routines.getrf(n, n, a, lda, pivots, info, count, queue_));
    if (problem.solves())
      check_magma(routines.getrs(no_transpose, n, nrhs, a, lda, pivots, x, ldx, count, queue_));
  }

  detail::SharedLibrary library_;
  std::string release_;
  SetPointers* set_pointers_ = library_.get<SetPointers>("magma_iset_pointer");
  DestroyQueue* destroy_queue_ = library_.get<DestroyQueue>("magma_queue_destroy_internal");
  Arena& arena_;
  Buffer<int*> pivot_pointers_;
  Queue queue_ = nullptr;
};

}  // namespace

std::unique_ptr<Peer> open_magma(const std::string& library, const Engine& engine, Arena& arena) {
  return std::make_unique<Magma>(library, engine, arena);
}

}  // namespace shoal::bench
