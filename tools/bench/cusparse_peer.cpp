// cuSPARSE's batched tridiagonal and pentadiagonal solves. It wants each diagonal in an array of n entries,
// with zeros outside the matrix, and overwrites interleaved ones. So it gets fresh copies before each run.
#include <cstdlib>
#include <stdexcept>

#include <cusparse.h>
#include <fmt/format.h>

#include "gpu.hpp"
#include "peer.hpp"

namespace shoal::bench {
namespace {

namespace field = generator::field;

void check_cusparse(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

// The diagonals on each side of the main one, where the problem does not say.
constexpr std::pair<std::string_view, std::optional<int>> half_widths[] = {{"gtsv", 1},
                                                                           {"gbsv", std::nullopt}};

class Cusparse final : public Peer {
 public:
  explicit Cusparse(const Engine& engine) : engine_(engine) { check_cusparse(cusparseCreate(&handle_)); }
  ~Cusparse() override { cusparseDestroy(handle_); }

  [[nodiscard]] std::string release() const override {
    int version = 0;
    check_cusparse(cusparseGetVersion(handle_, &version));
    return fmt::format("cuSPARSE {}.{}.{}", version / 1000, version / 100 % 10, version % 100);
  }

  std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t count) override {
    diagonals_.clear();
    work_.reset();
    const auto known = routine_for(problem, half_widths);
    const Layout layout = problem[field::a];
    if (!known || problem.n() < 3 || problem[field::nrhs] != 1 || problem[field::b] != layout ||
        problem[field::x] != layout || option<bool>(problem, "periodic") ||
        signature_of(problem).lines != 1 || option<bool>(problem, "storage"))
      return {};
    const bool five = option<int>(problem, "kl") == 2 && option<int>(problem, "ku") == 2;
    if (layout != Layout::interleaved() ? layout != Layout{} || !*known : !*known && !five) return {};
    for (int i = 0; i < (five ? 5 : 3); ++i)
      diagonals_.emplace_back(
          engine_, static_cast<std::size_t>(count * problem.n() * generator::element_bytes(problem.type())));
    switch (problem.type()) {
#define SHOAL_ROUTINES(letter)                                                                      \
  cusparse##letter##gtsv2StridedBatch_bufferSizeExt, cusparse##letter##gtsv2StridedBatch,           \
      cusparse##letter##gtsvInterleavedBatch_bufferSizeExt, cusparse##letter##gtsvInterleavedBatch, \
      cusparse##letter##gpsvInterleavedBatch_bufferSizeExt, cusparse##letter##gpsvInterleavedBatch
      case Type::f32: return {solver<float>(problem, static_cast<int>(count), SHOAL_ROUTINES(S))};
      case Type::f64: return {solver<double>(problem, static_cast<int>(count), SHOAL_ROUTINES(D))};
      case Type::c64: return {solver<cuComplex>(problem, static_cast<int>(count), SHOAL_ROUTINES(C))};
      case Type::c128: break;
    }
    return {solver<cuDoubleComplex>(problem, static_cast<int>(count), SHOAL_ROUTINES(Z))};
#undef SHOAL_ROUTINES
  }

 private:
  template <class T>
  Solver solver(const generator::Problem& problem, int count, auto strided_size, auto strided,
                auto three_size, auto three, auto five_size, auto five) {
    const auto n = static_cast<int>(problem.n());
    const auto at = [this](int i) { return reinterpret_cast<T*>(diagonals_[i].data()); };
    const auto x = [](const Batch& batch) { return reinterpret_cast<T*>(batch["x"].data); };
    Solver made{.name = {}, .run = {}, .prepare = [this](const Batch& batch) { copy_diagonals(batch); }};
    std::size_t bytes = 0;
    if (problem[field::a] == Layout{}) {
      check_cusparse(strided_size(handle_, n, at(0), at(1), at(2), at(0), count, n, &bytes));
      made.name = "gtsv2StridedBatch, unpivoted";
      made.run = [=, this](const Batch& batch) {
        check_cusparse(strided(handle_, n, at(0), at(1), at(2), x(batch), count, n, work_->data()));
      };
    } else if (diagonals_.size() == 3) {
      constexpr int pivoted_lu = 1;
      check_cusparse(three_size(handle_, pivoted_lu, n, at(0), at(1), at(2), at(0), count, &bytes));
      made.name = "gtsvInterleavedBatch, pivoted";
      made.run = [=, this](const Batch& batch) {
        check_cusparse(three(handle_, pivoted_lu, n, at(0), at(1), at(2), x(batch), count, work_->data()));
      };
    } else {
      constexpr int qr = 0;
      check_cusparse(five_size(handle_, qr, n, at(0), at(1), at(2), at(3), at(4), at(0), count, &bytes));
      made.name = "gpsvInterleavedBatch";
      made.run = [=, this](const Batch& batch) {
        check_cusparse(
            five(handle_, qr, n, at(0), at(1), at(2), at(3), at(4), x(batch), count, work_->data()));
      };
    }
    work_.emplace(engine_, std::max<std::size_t>(bytes, 1));
    return made;
  }

  void copy_diagonals(const Batch& batch) {
    const std::int64_t n = batch.problem.n();
    const std::int64_t element = generator::element_bytes(batch.problem.type());
    const std::int64_t across = batch.count * element;
    const auto count = static_cast<int>(diagonals_.size());
    for (int i = 0; i < count; ++i) {
      const int right = i - count / 2;
      const std::int64_t entries = n - std::abs(right);
      const std::int64_t top = std::max(0, -right);
      std::byte* const to = diagonals_[i].data();
      check(cudaMemsetAsync(to, 0, diagonals_[i].size()));
      const auto copy = [](std::byte* target, std::int64_t target_step, const std::byte* source,
                           std::int64_t source_step, std::int64_t bytes, std::int64_t runs) {
        check(cudaMemcpy2DAsync(target, target_step, source, source_step, bytes, runs,
                                cudaMemcpyDeviceToDevice));
      };
      if (count == 5) {
        copy(to + top * across, across, batch["a"].data + (2 - right + 5 * (top + right)) * across,
             5 * across, across, entries);
        continue;
      }
      const Matrices& given = batch[right < 0 ? "dl" : right == 0 ? "d" : "du"];
      if (given.layout == Layout::interleaved()) {
        copy(to + top * across, across, given.data, across, across, entries);
      } else {
        copy(to + top * element, n * element, given.data, entries * element, entries * element, batch.count);
      }
    }
  }

  const Engine& engine_;
  cusparseHandle_t handle_ = nullptr;
  std::vector<Buffer<std::byte>> diagonals_;  // the lowest first
  std::optional<Buffer<std::byte>> work_;
};

}  // namespace

std::unique_ptr<Peer> open_cusparse(const Engine& engine) { return std::make_unique<Cusparse>(engine); }

}  // namespace shoal::bench
