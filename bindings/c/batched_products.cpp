// The products that have cuBLAS's shape.
#include "batched_call.hpp"

namespace shoal::c {
namespace {

// An array of pointers has column-major matrices alone, so a vector with an increment is one of their rows.
void gemv_by_rows(Call& call, const Gemv& problem, const Given& a, const Given& x, const Given& y,
                  int batch) {
  const auto m = static_cast<int>(*problem.m);
  const auto rows = static_cast<int>(problem.op == Op::none ? m : problem.n);
  const auto terms = static_cast<int>(problem.op == Op::none ? problem.n : m);
  if (y.ld == 1) {
    Gemm product{.type = call.type, .m = rows, .n = 1, .k = terms, .op_a = problem.op, .op_b = Op::transpose};
    call.add_matrices(a, m, product.a, &Arguments::a);
    call.add_matrices(x, 1, product.b, &Arguments::b);
    call.add_vectors(y, rows, product.c, &Arguments::c);
    return call.run(product, "batchCount", batch);
  }
  if (problem.op == Op::adjoint && (call.type == Type::c64 || call.type == Type::c128)) {
    refuse_value("incy", y.ld, "but with SHOAL_OP_C an array of pointers needs 1: use the strided call",
                 SHOAL_STATUS_NOT_SUPPORTED);
  }
  // y' = x' op(A)'
  Gemm product{.type = call.type,
               .m = 1,
               .n = rows,
               .k = terms,
               .op_b = problem.op == Op::none ? Op::transpose : Op::none};
  call.add_matrices(a, m, product.b, &Arguments::b);
  call.add_matrices(x, 1, product.a, &Arguments::a);
  call.add_matrices(y, 1, product.c, &Arguments::c);
  call.run(product, "batchCount", batch);
}

void batched_gemv(Call& call, shoalOperation_t trans, int m, int n, const void* alpha, const Given& a,
                  const Given& x, const void* beta, const Given& y, int batch) {
  Gemv problem{.type = call.type, .m = m, .n = n, .op = op_of("trans", trans)};
  check_size("m", m);
  check_size("n", n);
  call.empty = m == 0 || n == 0 || batch <= 0;
  call.arguments = {.alpha = call.scalar("alpha", alpha), .beta = call.scalar("beta", beta)};
  for (const Given* input : {&a, &x}) {
    if (!call.empty && y.data != nullptr && y.data == input->data)
      refuse(std::string("y is ") + input->name + " itself, but must be separate from it");
  }
  const bool increments = std::min(x.ld, y.ld) > 0 && std::max(x.ld, y.ld) > 1;
  if (!a.stride && increments && m > 0 && n > 0) return gemv_by_rows(call, problem, a, x, y, batch);
  call.add_matrices(a, m, problem.a, &Arguments::a);
  call.add_vectors(x, problem.op == Op::none ? n : m, problem.x, &Arguments::x);
  call.add_vectors(y, problem.op == Op::none ? m : n, problem.y, &Arguments::y);
  call.run(problem, "batchCount", batch);
}

void batched_gemm(Call& call, shoalOperation_t transa, shoalOperation_t transb, int m, int n, int k,
                  const void* alpha, const Given& a, const Given& b, const void* beta, const Given& c,
                  int batch) {
  Gemm problem{.type = call.type,
               .m = m,
               .n = n,
               .k = k,
               .op_a = op_of("transa", transa),
               .op_b = op_of("transb", transb)};
  check_size("m", m);
  check_size("n", n);
  check_size("k", k);
  const bool has_output = m > 0 && n > 0 && batch > 0;
  call.empty = !has_output || k == 0;
  call.arguments.alpha = call.scalar("alpha", alpha);
  call.add_matrices(a, problem.op_a == Op::none ? m : k, problem.a, &Arguments::a);
  call.add_matrices(b, problem.op_b == Op::none ? k : n, problem.b, &Arguments::b);
  call.empty = !has_output;
  call.arguments.beta = call.scalar("beta", beta);
  call.add_matrices(c, m, problem.c, &Arguments::c);
  call.run(problem, "batchCount", batch);
}

}  // namespace
}  // namespace shoal::c

using shoal::c::Given;

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SHOAL_PRODUCTS(letter, T, type)                                                                      \
  shoalStatus_t shoal##letter##gemvBatched(                                                                  \
      shoalHandle_t handle, shoalOperation_t trans, int m, int n, const T* alpha, const T* const A[],        \
      int lda, const T* const x[], int incx, const T* beta, T* const y[], int incy, int batchCount) {        \
    SHOAL_FORWARD(type, batched_gemv, trans, m, n, alpha, Given{"A", A, "lda", lda},                         \
                  Given{"x", x, "incx", incx}, beta, Given{"y", y, "incy", incy}, batchCount);               \
  }                                                                                                          \
  shoalStatus_t shoal##letter##gemvStridedBatched(                                                           \
      shoalHandle_t handle, shoalOperation_t trans, int m, int n, const T* alpha, const T* A, int lda,       \
      long long strideA, const T* x, int incx, long long stridex, const T* beta, T* y, int incy,             \
      long long stridey, int batchCount) {                                                                   \
    SHOAL_FORWARD(type, batched_gemv, trans, m, n, alpha, Given{"A", A, "lda", lda, strideA},                \
                  Given{"x", x, "incx", incx, stridex}, beta, Given{"y", y, "incy", incy, stridey},          \
                  batchCount);                                                                               \
  }                                                                                                          \
  shoalStatus_t shoal##letter##gemmBatched(shoalHandle_t handle, shoalOperation_t transa,                    \
                                           shoalOperation_t transb, int m, int n, int k, const T* alpha,     \
                                           const T* const A[], int lda, const T* const B[], int ldb,         \
                                           const T* beta, T* const C[], int ldc, int batchCount) {           \
    SHOAL_FORWARD(type, batched_gemm, transa, transb, m, n, k, alpha, Given{"A", A, "lda", lda},             \
                  Given{"B", B, "ldb", ldb}, beta, Given{"C", C, "ldc", ldc}, batchCount);                   \
  }                                                                                                          \
  shoalStatus_t shoal##letter##gemmStridedBatched(                                                           \
      shoalHandle_t handle, shoalOperation_t transa, shoalOperation_t transb, int m, int n, int k,           \
      const T* alpha, const T* A, int lda, long long strideA, const T* B, int ldb, long long strideB,        \
      const T* beta, T* C, int ldc, long long strideC, int batchCount) {                                     \
    SHOAL_FORWARD(type, batched_gemm, transa, transb, m, n, k, alpha, Given{"A", A, "lda", lda, strideA},    \
                  Given{"B", B, "ldb", ldb, strideB}, beta, Given{"C", C, "ldc", ldc, strideC}, batchCount); \
  }
// NOLINTEND(bugprone-macro-parentheses)

SHOAL_IN_EVERY_TYPE(SHOAL_PRODUCTS)
