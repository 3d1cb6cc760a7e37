// cuSOLVER's batched Cholesky routines, which use the other triangle as their workspace.
#include <fmt/format.h>

#include "cusolver_spectral_peer.hpp"

namespace shoal::bench {
namespace {

constexpr std::pair<std::string_view, Steps> cholesky_steps[] = {
    {"potrf", {.factors = true}}, {"potrs", {.solves = true}}, {"posv", {.factors = true, .solves = true}}};

class Cusolver final : public Peer {
 public:
  explicit Cusolver(const Engine& engine) : spectral_(engine) { check_cusolver(cusolverDnCreate(&handle_)); }
  ~Cusolver() override { cusolverDnDestroy(handle_); }

  [[nodiscard]] std::string release() const override {
    const auto number = [](libraryPropertyType which) {
      int value = 0;
      check_cusolver(cusolverGetProperty(which, &value));
      return value;
    };
    return fmt::format("cuSOLVER {}.{}.{}", number(MAJOR_VERSION), number(MINOR_VERSION),
                       number(PATCH_LEVEL));
  }

  std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t /*batch*/) override {
    if (auto found = spectral_.solvers(handle_, problem); !found.empty()) return found;
    const std::optional<Steps> steps = routine_for(problem, cholesky_steps);
    // potrsBatched takes only one right-hand side.
    if (!steps || problem[generator::field::nrhs] != 1 || !is_conventional(problem)) return {};
    return {{.name = "batched", .run = [this, both = *steps](const Batch& batch) { run(both, batch); }}};
  }

 private:
  void run(Steps steps, const Batch& batch) const {
    switch (batch.problem.type()) {
      case Type::f32: return run_as<float>(steps, batch, cusolverDnSpotrfBatched, cusolverDnSpotrsBatched);
      case Type::f64: return run_as<double>(steps, batch, cusolverDnDpotrfBatched, cusolverDnDpotrsBatched);
      case Type::c64:
        return run_as<cuComplex>(steps, batch, cusolverDnCpotrfBatched, cusolverDnCpotrsBatched);
      case Type::c128:
        return run_as<cuDoubleComplex>(steps, batch, cusolverDnZpotrfBatched, cusolverDnZpotrsBatched);
    }
  }

  template <class T>
  void run_as(Steps steps, const Batch& batch, auto potrf, auto potrs) const {
    const generator::Problem& problem = batch.problem;
    const cublasFillMode_t triangle = triangle_of(problem);
    const int n = static_cast<int>(problem.n());
    const int lda = static_cast<int>(batch["a"].ld());
    const int count = static_cast<int>(batch.count);
    T** a = reinterpret_cast<T**>(batch["a"].pointers);
    if (steps.factors) check_cusolver(potrf(handle_, triangle, n, a, lda, batch.info, count));
    if (!steps.solves) return;
    // Its info is one number, on the device.
    check_cusolver(potrs(handle_, triangle, n, 1, a, lda, reinterpret_cast<T**>(batch["x"].pointers),
                         static_cast<int>(batch["x"].ld()), batch.info, count));
  }

  CusolverSpectral spectral_;
  cusolverDnHandle_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Peer> open_cusolver(const Engine& engine) { return std::make_unique<Cusolver>(engine); }

}  // namespace shoal::bench
