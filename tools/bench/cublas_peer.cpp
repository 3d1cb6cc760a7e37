#include <algorithm>
#include <type_traits>

#include <cublas_v2.h>
#include <fmt/format.h>

#include "gpu.hpp"
#include "peer.hpp"
#include "problem/operands.hpp"

namespace shoal::bench {
namespace {

cublasOperation_t cublas_op(Op op) {
  constexpr cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};
  return ops[static_cast<int>(op)];
}

#define SHOAL_CUBLAS_ROUTINES(Name, Element, letter)                 \
  struct Name {                                                      \
    using T = Element;                                               \
    static constexpr auto getrf = cublas##letter##getrfBatched;      \
    static constexpr auto getrs = cublas##letter##getrsBatched;      \
    static constexpr auto getri = cublas##letter##getriBatched;      \
    static constexpr auto matinv = cublas##letter##matinvBatched;    \
    static constexpr auto geqrf = cublas##letter##geqrfBatched;      \
    static constexpr auto gels = cublas##letter##gelsBatched;        \
    static constexpr auto trsm = cublas##letter##trsmBatched;        \
    static constexpr auto gemv = cublas##letter##gemvStridedBatched; \
    static constexpr auto gemm = cublas##letter##gemmStridedBatched; \
    static constexpr auto one_gemm = cublas##letter##gemm_v2;        \
  }
SHOAL_CUBLAS_ROUTINES(CublasF32, float, S);
SHOAL_CUBLAS_ROUTINES(CublasF64, double, D);
SHOAL_CUBLAS_ROUTINES(CublasC64, cuComplex, C);
SHOAL_CUBLAS_ROUTINES(CublasC128, cuDoubleComplex, Z);
#undef SHOAL_CUBLAS_ROUTINES

// A batch in cuBLAS's terms.
template <class Routines>
class CublasCall {
  using T = typename Routines::T;

  struct Matrix {
    explicit Matrix(const Matrices& m)
        : data(reinterpret_cast<T*>(m.data)),
          pointers(reinterpret_cast<T**>(m.pointers)),
          rows(static_cast<int>(m.rows)),
          columns(static_cast<int>(m.columns)),
          ld(static_cast<int>(m.ld())),
          stride(m.layout.kind() == Layout::Kind::shared ? 0 : m.extent()) {}

    T* data;
    T** pointers;
    int rows;
    int columns;
    int ld;
    std::int64_t stride;
  };

 public:
  CublasCall(cublasHandle_t handle, const Batch& batch) : handle_(handle), batch_(batch) {
    using Real = std::conditional_t<sizeof(T) == 4 || std::is_same_v<T, cuComplex>, float, double>;
    *reinterpret_cast<Real*>(&one_) = 1;
  }

  void batched() const {
    switch (problem_.operation) {
      case generator::Operation::gemv:
        return check(Routines::gemv(handle_, op_, a_.rows, a_.columns, &one_, a_.data, a_.ld, a_.stride,
                                    b_.data, 1, b_.stride, &zero_, x_.data, 1, x_.stride, count_));
      case generator::Operation::gemm:
        return check(Routines::gemm(handle_, op_, cublas_op(problem_.op_b), x_.rows, x_.columns, terms(),
                                    &one_, a_.data, a_.ld, a_.stride, b_.data, b_.ld, b_.stride, &zero_,
                                    x_.data, x_.ld, x_.stride, count_));
      case generator::Operation::trsm:
        return check(Routines::trsm(
            handle_, problem_.side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
            problem_.triangle == Triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, op_,
            problem_.diagonal == Diagonal::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, x_.rows,
            x_.columns, &one_, a_.pointers, a_.ld, x_.pointers, x_.ld, count_));
      case generator::Operation::geqrf:
      case generator::Operation::gels: return qr();
      default: return lu();
    }
  }

  void matinv() const {
    check(Routines::matinv(handle_, a_.rows, a_.pointers, a_.ld, x_.pointers, x_.ld, batch_.info, count_));
  }

  // The columns of all the systems that share a matrix are one wide matrix.
  void one_gemm() const {
    check(Routines::one_gemm(handle_, op_, CUBLAS_OP_N, x_.rows, x_.columns * count_, terms(), &one_, a_.data,
                             a_.ld, b_.data, b_.ld, &zero_, x_.data, x_.ld));
  }

 private:
  [[nodiscard]] int terms() const { return problem_.op == Op::none ? a_.columns : a_.rows; }

  void lu() const {
    int* pivots = problem_.exchanges_rows() ? batch_.pivots : nullptr;
    if (problem_.factors())
      check(Routines::getrf(handle_, a_.rows, a_.pointers, a_.ld, pivots, batch_.info, count_));
    if (problem_.inverts())
      check(Routines::getri(handle_, a_.rows, a_.pointers, a_.ld, pivots, x_.pointers, x_.ld, batch_.info,
                            count_));
    if (!problem_.solves()) return;
    int bad_argument = 0;
    check(Routines::getrs(handle_, op_, a_.rows, x_.columns, a_.pointers, a_.ld, pivots, x_.pointers, x_.ld,
                          &bad_argument, count_));
  }

  void qr() const {
    int bad_argument = 0;
    if (problem_.solves()) {
      check(Routines::gels(handle_, CUBLAS_OP_N, a_.rows, a_.columns, x_.columns, a_.pointers, a_.ld,
                           x_.pointers, x_.ld, &bad_argument, batch_.info, count_));
    } else {
      check(Routines::geqrf(handle_, a_.rows, a_.columns, a_.pointers, a_.ld, Matrix(batch_.tau).pointers,
                            &bad_argument, count_));
    }
    if (bad_argument != 0) throw std::runtime_error(fmt::format("it refuses argument {}", -bad_argument));
  }

  cublasHandle_t handle_;
  const Batch& batch_;
  const generator::Problem& problem_ = batch_.problem;
  cublasOperation_t op_ = cublas_op(problem_.op);
  Matrix a_{batch_.a};
  Matrix b_{batch_.b};
  Matrix x_{batch_.x};
  int count_ = static_cast<int>(batch_.count);
  T one_{};
  T zero_{};
};

constexpr int matinv_limit = 32;

bool cublas_solves(const generator::Problem& problem) {
  // gelsBatched does not return tau.
  if (problem.operation == generator::Operation::gels && problem.keep_factors) return false;
  return problem.family() != generator::Family::cholesky && problem.operation != generator::Operation::det &&
         !problem.rcond && solves_by_columns(problem);
}

class Cublas final : public Peer {
 public:
  Cublas() { check(cublasCreate(&handle_)); }
  ~Cublas() override { cublasDestroy(handle_); }

  [[nodiscard]] std::string release() const override {
    int version = 0;
    check(cublasGetVersion(handle_, &version));
    return fmt::format("cuBLAS {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t /*batch*/) override {
    const auto batched = on_each([](const auto& call) { call.batched(); });
    if (!problem.multiplies()) {
      if (!cublas_solves(problem)) return {};
      if (problem.operation != generator::Operation::inverse) return {{.name = "batched", .run = batched}};
      std::vector<Solver> found{{.name = "getrf + getri", .run = batched}};
      if (problem.n <= matinv_limit)
        found.push_back({.name = "matinv", .run = on_each([](const auto& call) { call.matinv(); })});
      return found;
    }
    const auto shapes = generator::operands_of(problem);
    const auto strided = [](const generator::Shape& shape) {
      return shape.layout.kind() == Layout::Kind::column_major || shape.layout.kind() == Layout::Kind::shared;
    };
    if (!std::ranges::all_of(shapes, strided)) return {};
    std::vector<Solver> found{{.name = "strided", .in_place = false, .run = batched}};
    if (generator::shares_matrix(problem) && shapes[1].layout.kind() != Layout::Kind::shared &&
        problem.op_b == Op::none)
      found.push_back(
          {.name = "gemm", .in_place = false, .run = on_each([](const auto& call) { call.one_gemm(); })});
    return found;
  }

 private:
  template <class Make>
  [[nodiscard]] std::function<void(const Batch&)> on_each(Make make) const {
    return [this, make](const Batch& batch) {
      switch (batch.problem.type) {
        case Type::f32: return make(CublasCall<CublasF32>(handle_, batch));
        case Type::f64: return make(CublasCall<CublasF64>(handle_, batch));
        case Type::c64: return make(CublasCall<CublasC64>(handle_, batch));
        case Type::c128: return make(CublasCall<CublasC128>(handle_, batch));
      }
    };
  }

  cublasHandle_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Peer> open_cublas() { return std::make_unique<Cublas>(); }

}  // namespace shoal::bench
