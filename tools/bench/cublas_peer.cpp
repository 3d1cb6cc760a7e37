#include <algorithm>
#include <type_traits>

#include <cublas_v2.h>
#include <fmt/format.h>

#include "gpu.hpp"
#include "peer.hpp"

namespace shoal::bench {
namespace {

using generator::Problem;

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
  CublasCall(cublasHandle_t handle, const Batch& batch, std::int32_t* pivots)
      : handle_(handle), batch_(batch), pivots_(exchanges_rows(batch.problem) ? pivots : nullptr) {
    using Real = std::conditional_t<sizeof(T) == 4 || std::is_same_v<T, cuComplex>, float, double>;
    *reinterpret_cast<Real*>(&one_) = 1;
  }

  void getrf() const {
    check(Routines::getrf(handle_, a_.rows, a_.pointers, a_.ld, pivots_, batch_.info, count_));
  }

  void getrs() const {
    const Matrix x(batch_["x"]);
    int bad_argument = 0;
    check(Routines::getrs(handle_, op_, a_.rows, x.columns, a_.pointers, a_.ld, pivots_, x.pointers, x.ld,
                          &bad_argument, count_));
  }

  void getri() const {
    const Matrix x(batch_["x"]);
    check(Routines::getri(handle_, a_.rows, a_.pointers, a_.ld, pivots_, x.pointers, x.ld, batch_.info,
                          count_));
  }

  void getrf_then_getrs() const {
    getrf();
    getrs();
  }

  void getrf_then_getri() const {
    getrf();
    getri();
  }

  void matinv() const {
    const Matrix x(batch_["x"]);
    check(Routines::matinv(handle_, a_.rows, a_.pointers, a_.ld, x.pointers, x.ld, batch_.info, count_));
  }

  void geqrf() const {
    int bad_argument = 0;
    check(Routines::geqrf(handle_, a_.rows, a_.columns, a_.pointers, a_.ld, Matrix(batch_["tau"]).pointers,
                          &bad_argument, count_));
    check_arguments(bad_argument);
  }

  void gels() const {
    const Matrix x(batch_["x"]);
    int bad_argument = 0;
    check(Routines::gels(handle_, CUBLAS_OP_N, a_.rows, a_.columns, x.columns, a_.pointers, a_.ld, x.pointers,
                         x.ld, &bad_argument, batch_.info, count_));
    check_arguments(bad_argument);
  }

  void trsm() const {
    const Matrix x(batch_["x"]);
    const bool left = option<Side>(problem_, "side") == Side::left;
    const bool lower = problem_[generator::field::triangle] == Triangle::lower;
    const bool unit = option<Diagonal>(problem_, "diagonal") == Diagonal::unit;
    check(Routines::trsm(handle_, left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
                         lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER, op_,
                         unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, x.rows, x.columns, &one_,
                         a_.pointers, a_.ld, x.pointers, x.ld, count_));
  }

  void gemv() const {
    const Matrix x(batch_["x"]);
    const Matrix y(batch_["y"]);
    check(Routines::gemv(handle_, op_, a_.rows, a_.columns, &one_, a_.data, a_.ld, a_.stride, x.data, 1,
                         x.stride, &zero_, y.data, 1, y.stride, count_));
  }

  void gemm() const {
    const Matrix b(batch_["b"]);
    const Matrix c(batch_["c"]);
    check(Routines::gemm(handle_, op_, cublas_op(option<Op>(problem_, "op_b")), c.rows, c.columns, terms(),
                         &one_, a_.data, a_.ld, a_.stride, b.data, b.ld, b.stride, &zero_, c.data, c.ld,
                         c.stride, count_));
  }

  // For either product. The columns of all the systems that share a matrix are one wide matrix.
  void one_gemm() const {
    const Matrix b(batch_.operands.at(1));
    const Matrix c(batch_.operands.at(2));
    check(Routines::one_gemm(handle_, op_, CUBLAS_OP_N, c.rows, c.columns * count_, terms(), &one_, a_.data,
                             a_.ld, b.data, b.ld, &zero_, c.data, c.ld));
  }

 private:
  [[nodiscard]] int terms() const { return op_ == CUBLAS_OP_N ? a_.columns : a_.rows; }

  static void check_arguments(int bad) {
    if (bad != 0) throw std::runtime_error(fmt::format("it refuses argument {}", -bad));
  }

  cublasHandle_t handle_;
  const Batch& batch_;
  std::int32_t* pivots_;
  const Problem& problem_ = batch_.problem;
  cublasOperation_t op_ = cublas_op(option<Op>(problem_, problem_.has(generator::field::op) ? "op" : "op_a"));
  Matrix a_{batch_["a"]};
  int count_ = static_cast<int>(batch_.count);
  T one_{};
  T zero_{};
};

bool fits_matinv(const Problem& problem) { return is_conventional(problem) && problem.n() <= 32; }

// gelsBatched does not return tau.
bool drops_tau(const Problem& problem) {
  return is_conventional(problem) && !problem[generator::field::keep_factors];
}

bool is_strided(const Problem& problem) {
  return std::ranges::all_of(signature_of(problem).operands, [](const generator::Shape& shape) {
    return shape.layout.kind() == Layout::Kind::column_major || shape.layout.kind() == Layout::Kind::shared;
  });
}

bool is_one_product(const Problem& problem) {
  const std::vector<generator::Shape> shapes = signature_of(problem).operands;
  return is_strided(problem) && shapes[0].layout.kind() == Layout::Kind::shared &&
         shapes[1].layout.kind() != Layout::Kind::shared && option<Op>(problem, "op_b") == Op::none;
}

template <class Call>
struct Route {
  std::string_view serves;
  void (Call::*routine)() const;
  bool (*takes)(const Problem&) = is_conventional;
  const char* name = "batched";
  bool in_place = true;
};

template <class Call>
constexpr Route<Call> routes[] = {{"gesv", &Call::getrf_then_getrs},
                                  {"getrf", &Call::getrf},
                                  {"getrs", &Call::getrs},
                                  {"getri", &Call::getri},
                                  {"inverse", &Call::getrf_then_getri, is_conventional, "getrf + getri"},
                                  {"inverse", &Call::matinv, fits_matinv, "matinv"},
                                  {"geqrf", &Call::geqrf},
                                  {"gels", &Call::gels, drops_tau},
                                  {"trsm", &Call::trsm},
                                  {"gemv", &Call::gemv, is_strided, "strided", false},
                                  {"gemv", &Call::one_gemm, is_one_product, "gemm", false},
                                  {"gemm", &Call::gemm, is_strided, "strided", false},
                                  {"gemm", &Call::one_gemm, is_one_product, "gemm", false}};

class Cublas final : public Peer {
 public:
  explicit Cublas(const Engine& engine) : pivots_(engine) { check(cublasCreate(&handle_)); }
  ~Cublas() override { cublasDestroy(handle_); }

  [[nodiscard]] std::string release() const override {
    int version = 0;
    check(cublasGetVersion(handle_, &version));
    return fmt::format("cuBLAS {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  std::vector<Solver> solvers(const Problem& problem, std::int64_t batch) override {
    switch (problem.type()) {
      case Type::f32: return solvers_with<CublasCall<CublasF32>>(problem, batch);
      case Type::f64: return solvers_with<CublasCall<CublasF64>>(problem, batch);
      case Type::c64: return solvers_with<CublasCall<CublasC64>>(problem, batch);
      case Type::c128: break;
    }
    return solvers_with<CublasCall<CublasC128>>(problem, batch);
  }

 private:
  template <class Call>
  std::vector<Solver> solvers_with(const Problem& problem, std::int64_t count) {
    std::vector<Solver> found;
    for (const Route<Call>& route : routes<Call>) {
      if (route.serves != problem.operation().name || !route.takes(problem)) continue;
      found.push_back(
          {.name = route.name, .in_place = route.in_place, .run = [this, route](const Batch& batch) {
             (Call(handle_, batch, pivots_.of(batch)).*route.routine)();
           }});
    }
    if (!found.empty() && found.front().in_place) pivots_.make_room(problem, count);
    return found;
  }

  SparePivots pivots_;
  cublasHandle_t handle_ = nullptr;
};

}  // namespace

std::unique_ptr<Peer> open_cublas(const Engine& engine) { return std::make_unique<Cublas>(engine); }

}  // namespace shoal::bench
