// The calls that have cuBLAS's shape. Each checks its arguments in order and under their own names.
#include <shoal/batched.h>

#include <initializer_list>
#include <utility>

#include "handle.hpp"
#include "operands.hpp"

namespace shoal::c {
namespace {

void check_count(const char* name, int value) {
  if (value < 0) refuse(name + (" is " + std::to_string(value)) + ", but cannot be negative");
}

// The engine would refuse it too, but with the status of a mistake, and a caller may want to go to cuBLAS.
void check_order(const char* name, int value, const char* instead = "cuSOLVER, through shoal::large in C++") {
  constexpr int largest = 512;
  check_count(name, value);
  if (value <= largest) return;
  refuse(name + (" is " + std::to_string(value)) + ", past the largest order that Shoal takes, " +
             std::to_string(largest) + ": use " + instead,
         SHOAL_STATUS_NOT_SUPPORTED);
}

Layout pointers_to(const char* name, int ld, int rows) {
  if (ld >= rows) return Layout::pointers(ld);
  refuse(name + (" is " + std::to_string(ld)) + ", but must be at least the " + std::to_string(rows) +
         " rows of its matrices");
}

// `choices` are in the order of cuBLAS's numbers.
template <class Enum>
Enum chosen(const char* name, int value, std::initializer_list<Enum> choices, const char* spellings) {
  if (value >= 0 && value < std::ssize(choices)) return choices.begin()[value];
  refuse(name + (" is " + std::to_string(value)) + ", but must be " + spellings);
}

Op op_of(shoalOperation_t trans) {
  return chosen("trans", trans, {Op::none, Op::transpose, Op::adjoint},
                "SHOAL_OP_N, SHOAL_OP_T or SHOAL_OP_C");
}

Pivoting pivoting_of(const int* pivots) { return pivots == nullptr ? Pivoting::none : Pivoting::partial; }

class Call {
 public:
  Call(shoalHandle_t handle, Type type) : handle_(opened(handle)), type_(type) {}

  void getrf(int n, const void* a, int lda, int* pivots, int* info, int batch) const {
    check_order("n", n);
    const Operand matrices = array("A", a, n > 0 && batch > 0);
    const Layout layout = pointers_to("lda", lda, n);
    check_count("batchSize", batch);
    run(Getrf{.type = type_, .n = n, .a = layout, .pivoting = pivoting_of(pivots)},
        {.batch = batch, .a = matrices, .pivots = pivots, .info = info});
  }

  void getrs(shoalOperation_t trans, int n, int nrhs, const void* a, int lda, const int* pivots,
             const void* b, int ldb, int* info, int batch) const {
    // It names each argument while that is checked, so a refusal leaves it at the bad one.
    int& bad = required("info", info);
    const bool needed = n > 0 && nrhs > 0 && batch > 0;
    Getrs problem{.type = type_, .n = n, .nrhs = nrhs, .pivoting = pivoting_of(pivots)};
    Arguments arguments{.batch = batch, .pivots = pivots};
    bad = -1, problem.op = op_of(trans);
    bad = -2, check_order("n", n);
    bad = -3, check_count("nrhs", nrhs);
    bad = -4, arguments.a = array("A", a, needed);
    bad = -5, problem.a = pointers_to("lda", lda, n);
    bad = -7, arguments.b = arguments.x = array("B", b, needed);
    bad = -8, problem.b = pointers_to("ldb", ldb, n);
    bad = -10, check_count("batchSize", batch);
    bad = 0;
    run(problem, arguments);
  }

  void getri(int n, const void* a, int lda, const int* pivots, const void* c, int ldc, int* info,
             int batch) const {
    invert(Getri{.n = n, .pivoting = pivoting_of(pivots)}, a, lda, {"C", c, "ldc", ldc},
           {.batch = batch, .pivots = pivots, .info = info});
  }

  void matinv(int n, const void* a, int lda, const void* inverse, int ld, int* info, int batch) const {
    invert(Inverse{.n = n}, a, lda, {"Ainv", inverse, "lda_inv", ld}, {.batch = batch, .info = info});
  }

  void trsm(shoalSideMode_t side, shoalFillMode_t uplo, shoalOperation_t trans, shoalDiagType_t diag, int m,
            int n, const void* alpha, const void* a, int lda, const void* b, int ldb, int batch) const {
    Trsm problem{
        .type = type_,
        .side = chosen("side", side, {Side::left, Side::right}, "SHOAL_SIDE_LEFT or SHOAL_SIDE_RIGHT"),
        .triangle = chosen("uplo", uplo, {Triangle::lower, Triangle::upper},
                           "SHOAL_FILL_MODE_LOWER or SHOAL_FILL_MODE_UPPER"),
        .op = op_of(trans),
        .diagonal = chosen("diag", diag, {Diagonal::non_unit, Diagonal::unit},
                           "SHOAL_DIAG_NON_UNIT or SHOAL_DIAG_UNIT")};
    const bool left = problem.side == Side::left;
    left ? check_order("m", m, "cuBLAS") : check_count("m", m);
    left ? check_count("n", n) : check_order("n", n, "cuBLAS");
    problem.n = left ? m : n;
    problem.nrhs = left ? n : m;
    const bool needed = m > 0 && n > 0 && batch > 0;
    if (needed && alpha == nullptr) refuse("alpha is null");
    Arguments arguments{.batch = batch, .a = array("A", a, needed), .alpha = typed_scalar(type_, alpha)};
    problem.a = pointers_to("lda", lda, left ? m : n);
    arguments.b = arguments.x = array("B", b, needed);
    problem.b = pointers_to("ldb", ldb, m);
    check_count("batchCount", batch);
    run(problem, arguments);
  }

  void gesv(int n, int nrhs, const void* a, int lda, const void* b, int ldb, int* info, int batch) const {
    check_order("n", n);
    check_count("nrhs", nrhs);
    const bool needed = n > 0 && nrhs > 0 && batch > 0;
    Arguments arguments{.batch = batch, .a = array("A", a, needed), .info = info};
    Gesv problem{.type = type_, .n = n, .nrhs = nrhs, .a = pointers_to("lda", lda, n)};
    arguments.b = arguments.x = array("B", b, needed);
    problem.b = pointers_to("ldb", ldb, n);
    if (needed && info == nullptr) refuse("info is null, so a singular system would pass for solved");
    check_count("batchSize", batch);
    run(problem, arguments);
  }

 private:
  struct Output {
    const char* name;
    const void* data;
    const char* ld_name;
    int ld;
  };

  template <class Problem>
  void invert(Problem problem, const void* a, int lda, const Output& x, Arguments arguments) const {
    const auto n = static_cast<int>(problem.n);
    check_order("n", n);
    const bool needed = n > 0 && arguments.batch > 0;
    problem.type = type_;
    arguments.a = array("A", a, needed);
    problem.a = pointers_to("lda", lda, n);
    arguments.x = array(x.name, x.data, needed);
    problem.x = pointers_to(x.ld_name, x.ld, n);
    check_count("batchSize", static_cast<int>(arguments.batch));
    run(problem, arguments);
  }

  [[nodiscard]] Operand array(const char* name, const void* data, bool needed) const {
    if (needed && data == nullptr) refuse(std::string(name) + " is null, but the batch is not empty");
    return typed_operand(static_cast<ElementType>(type_), data, true);
  }

  // One kernel serves packed matrices, and one more all the other leading dimensions.
  template <class Problem>
  void open_unless_packed(Problem& problem, Arguments& arguments) const {
    std::int64_t rows_of_b = problem.n;
    if constexpr (requires { problem.side; })
      rows_of_b = problem.side == Side::left ? problem.n : problem.nrhs;
    Layout* second = nullptr;
    if constexpr (requires { problem.b; }) {
      second = &problem.b;
    } else if constexpr (requires { problem.x; }) {
      second = &*problem.x;
    }
    if (problem.a.ld() == problem.n && (second == nullptr || second->ld() == rows_of_b)) return;
    const auto give = [&](Operand& operand, const Layout& layout) {
      const void* const data = detail::pointer_of(operand).address;
      if (data != nullptr)
        operand = typed_operand(static_cast<ElementType>(type_), data, true, {}, layout.ld());
    };
    give(arguments.a, std::exchange(problem.a, Layout::pointers(Layout::open)));
    if (second == nullptr) return;
    give(arguments.b, *second);
    give(arguments.x, std::exchange(*second, Layout::pointers(Layout::open)));
  }

  template <class Problem>
  void run(Problem problem, Arguments arguments) const {
    open_unless_packed(problem, arguments);
    const Plan plan = handle_.engine.plan(problem);
    // Asking takes time that only a small system would notice, and such a one never has a workspace.
    constexpr int always_on_chip = 32;
    if (problem.n > always_on_chip) keep_workspace(plan);
    plan.run(arguments, handle_.stream);
  }

  void keep_workspace(const Plan& plan) const {
    const PlanInfo info = plan.info();
    if (info.workspace_bytes == 0) return;
    const std::scoped_lock lock(handle_.kept_mutex);
    handle_.kept.insert_or_assign({info.kernel, info.workspace_bytes}, plan);
  }

  shoalHandle& handle_;
  Type type_;
};

template <class Routine, class... Given>
shoalStatus_t call(const char* function, shoalHandle_t handle, Type type, Routine routine, Given... given) {
  return guarded(function, [&] { (Call(handle, type).*routine)(given...); });
}

}  // namespace
}  // namespace shoal::c

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SHOAL_FORWARD(type, routine, ...) \
  return shoal::c::call(__func__, handle, shoal::Type::type, &shoal::c::Call::routine, __VA_ARGS__)

#define SHOAL_BATCHED_CALLS(letter, T, type)                                                                 \
  shoalStatus_t shoal##letter##getrfBatched(shoalHandle_t handle, int n, T* const A[], int lda, int* P,      \
                                            int* info, int batchSize) {                                      \
    SHOAL_FORWARD(type, getrf, n, A, lda, P, info, batchSize);                                               \
  }                                                                                                          \
  shoalStatus_t shoal##letter##getrsBatched(shoalHandle_t handle, shoalOperation_t trans, int n, int nrhs,   \
                                            const T* const A[], int lda, const int* P, T* const B[],         \
                                            int ldb, int* info, int batchSize) {                             \
    SHOAL_FORWARD(type, getrs, trans, n, nrhs, A, lda, P, B, ldb, info, batchSize);                          \
  }                                                                                                          \
  shoalStatus_t shoal##letter##getriBatched(shoalHandle_t handle, int n, const T* const A[], int lda,        \
                                            const int* P, T* const C[], int ldc, int* info, int batchSize) { \
    SHOAL_FORWARD(type, getri, n, A, lda, P, C, ldc, info, batchSize);                                       \
  }                                                                                                          \
  shoalStatus_t shoal##letter##matinvBatched(shoalHandle_t handle, int n, const T* const A[], int lda,       \
                                             T* const Ainv[], int lda_inv, int* info, int batchSize) {       \
    SHOAL_FORWARD(type, matinv, n, A, lda, Ainv, lda_inv, info, batchSize);                                  \
  }                                                                                                          \
  shoalStatus_t shoal##letter##trsmBatched(shoalHandle_t handle, shoalSideMode_t side, shoalFillMode_t uplo, \
                                           shoalOperation_t trans, shoalDiagType_t diag, int m, int n,       \
                                           const T* alpha, const T* const A[], int lda, T* const B[],        \
                                           int ldb, int batchCount) {                                        \
    SHOAL_FORWARD(type, trsm, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, batchCount);             \
  }                                                                                                          \
  shoalStatus_t shoal##letter##gesvBatched(shoalHandle_t handle, int n, int nrhs, const T* const A[],        \
                                           int lda, T* const B[], int ldb, int* info, int batchSize) {       \
    SHOAL_FORWARD(type, gesv, n, nrhs, A, lda, B, ldb, info, batchSize);                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

SHOAL_BATCHED_CALLS(S, float, f32)
SHOAL_BATCHED_CALLS(D, double, f64)
SHOAL_BATCHED_CALLS(C, float2, c64)
SHOAL_BATCHED_CALLS(Z, double2, c128)
