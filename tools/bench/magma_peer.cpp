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
using MagmaGesv = int(int n, int nrhs, void** a, int lda, int** pivots, void** b, int ldb, int* info,
                      int batch, Queue);
using MagmaGetrf = int(int m, int n, void** a, int lda, int** pivots, int* info, int batch, Queue);
using MagmaGetrs = int(int op, int n, int nrhs, void** a, int lda, int** pivots, void** b, int ldb, int batch,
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

constexpr std::pair<std::string_view, Steps> lu_steps[] = {
    {"getrf", {.factors = true}}, {"getrs", {.solves = true}}, {"gesv", {.factors = true, .solves = true}}};

struct Routines {
  Steps steps;
  MagmaGesv* gesv = nullptr;  // PyTorch's MAGMA lacks it
  MagmaGetrf* getrf = nullptr;
  MagmaGetrs* getrs = nullptr;
};

class Magma final : public Peer {
 public:
  Magma(const std::string& path, const Engine& engine, const Arena& arena)
      : library_(load_magma(path)),
        release_(release_of(library_)),
        pivots_(engine),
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
    const std::optional<Steps> steps = routine_for(problem, lu_steps);
    if (!steps || !exchanges_rows(problem) || !is_conventional(problem)) return {};
    // MAGMA's transposed getrs gives the unit diagonal to U, and so a wrong answer.
    if (problem[generator::field::op] != Op::none) return {};
    release_idle_magma_memory();

    pivots_.make_room(problem, count);
    set_pointers_(pivot_pointers_.data(), pivots_.data(), 1, 0, 0, static_cast<int>(problem.n()),
                  static_cast<int>(count), queue_);

    const auto symbol = [&](const char* routine) {
      return fmt::format("magma_{}{}_batched", "sdcz"[static_cast<int>(problem.type())], routine);
    };
    const bool both = steps->factors && steps->solves;
    const Routines routines{.steps = *steps,
                            .gesv = both ? library_.find<MagmaGesv>(symbol("gesv")) : nullptr,
                            .getrf = library_.get<MagmaGetrf>(symbol("getrf")),
                            .getrs = library_.get<MagmaGetrs>(symbol("getrs"))};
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
    const int n = static_cast<int>(problem.n());
    const int nrhs = static_cast<int>(problem[generator::field::nrhs]);
    const Matrices* sides = batch.find("x");
    const Matrices* kept = batch.find("pivots");
    const int lda = static_cast<int>(batch["a"].ld());
    const int ldx = sides != nullptr ? static_cast<int>(sides->ld()) : 0;
    void** a = batch["a"].pointers + first;
    void** x = sides != nullptr ? sides->pointers + first : nullptr;
    int** pivots =
        (kept != nullptr ? reinterpret_cast<int**>(kept->pointers) : pivot_pointers_.data()) + first;
    int* info = batch.info + first;
    if (routines.gesv != nullptr) {
      check_magma(routines.gesv(n, nrhs, a, lda, pivots, x, ldx, info, count, queue_));
      return;
    }
    if (routines.steps.factors) check_magma(routines.getrf(n, n, a, lda, pivots, info, count, queue_));
    if (routines.steps.solves)
      check_magma(routines.getrs(no_transpose, n, nrhs, a, lda, pivots, x, ldx, count, queue_));
  }

  detail::SharedLibrary library_;
  std::string release_;
  SetPointers* set_pointers_ = library_.get<SetPointers>("magma_iset_pointer");
  DestroyQueue* destroy_queue_ = library_.get<DestroyQueue>("magma_queue_destroy_internal");
  SparePivots pivots_;
  Buffer<int*> pivot_pointers_;  // into pivots_
  Queue queue_ = nullptr;
};

}  // namespace

std::unique_ptr<Peer> open_magma(const std::string& library, const Engine& engine, const Arena& arena) {
  return std::make_unique<Magma>(library, engine, arena);
}

}  // namespace shoal::bench
