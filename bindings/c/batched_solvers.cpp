// The solvers that have cuBLAS's shape.
#include "batched_call.hpp"

namespace shoal::c {
namespace {

Pivoting pivoting_of(const int* pivots) { return pivots == nullptr ? Pivoting::none : Pivoting::partial; }

void batched_getrf(Call& call, int n, const void* a, int lda, int* pivots, int* info, int batch) {
  Getrf problem{.type = call.type, .n = n, .pivoting = pivoting_of(pivots)};
  call.empty = n <= 0 || batch <= 0;
  call.arguments = {.pivots = pivots, .info = info};
  call.check_order("n", n);
  call.add_matrices({"A", a, "lda", lda}, n, problem.a, &Arguments::a);
  call.run(problem, "batchSize", batch);
}

void batched_getrs(Call& call, shoalOperation_t trans, int n, int nrhs, const void* a, int lda,
                   const int* pivots, const void* b, int ldb, int* info, int batch) {
  Getrs problem{.type = call.type, .n = n, .nrhs = nrhs, .pivoting = pivoting_of(pivots)};
  call.empty = n <= 0 || nrhs <= 0 || batch <= 0;
  call.in_place = true;
  call.arguments.pivots = pivots;
  call.report_places_to(info);
  call.at(1), problem.op = op_of("trans", trans);
  call.at(2), call.check_order("n", n);
  call.at(3), check_count("nrhs", nrhs);
  call.at(4), call.add_matrices({"A", a, "lda", lda}, n, problem.a, &Arguments::a);
  call.at(7), call.add_matrices({"B", b, "ldb", ldb}, n, problem.b, &Arguments::b);
  call.at(10), call.run(problem, "batchSize", batch);
}

template <class Problem>
void invert(Call& call, Problem problem, const Given& a, const Given& x, int batch) {
  const auto n = static_cast<int>(problem.n);
  call.empty = n <= 0 || batch <= 0;
  call.check_order("n", n);
  call.add_matrices(a, n, problem.a, &Arguments::a);
  call.add_matrices(x, n, problem.x.emplace(), &Arguments::x);
  call.run(problem, "batchSize", batch);
}

void batched_getri(Call& call, int n, const void* a, int lda, const int* pivots, const void* c, int ldc,
                   int* info, int batch) {
  call.arguments = {.pivots = pivots, .info = info};
  invert(call, Getri{.type = call.type, .n = n, .pivoting = pivoting_of(pivots)}, {"A", a, "lda", lda},
         {"C", c, "ldc", ldc}, batch);
}

void batched_matinv(Call& call, int n, const void* a, int lda, const void* inverse, int ld, int* info,
                    int batch) {
  call.arguments.info = info;
  invert(call, Inverse{.type = call.type, .n = n}, {"A", a, "lda", lda}, {"Ainv", inverse, "lda_inv", ld},
         batch);
}

void batched_trsm(Call& call, shoalSideMode_t side, shoalFillMode_t uplo, shoalOperation_t trans,
                  shoalDiagType_t diag, int m, int n, const void* alpha, const void* a, int lda,
                  const void* b, int ldb, int batch) {
  Trsm problem{.type = call.type,
               .side = chosen("side", side, {Side::left, Side::right}, "SHOAL_SIDE_LEFT or SHOAL_SIDE_RIGHT"),
               .triangle = chosen("uplo", uplo, {Triangle::lower, Triangle::upper},
                                  "SHOAL_FILL_MODE_LOWER or SHOAL_FILL_MODE_UPPER"),
               .op = op_of("trans", trans),
               .diagonal = chosen("diag", diag, {Diagonal::non_unit, Diagonal::unit},
                                  "SHOAL_DIAG_NON_UNIT or SHOAL_DIAG_UNIT")};
  const bool left = problem.side == Side::left;
  left ? check_size("m", m) : check_count("m", m);
  left ? check_count("n", n) : check_size("n", n);
  problem.n = left ? m : n;
  problem.nrhs = left ? n : m;
  call.empty = m <= 0 || n <= 0 || batch <= 0;
  call.in_place = true;
  call.arguments.alpha = call.scalar("alpha", alpha);
  call.add_matrices({"A", a, "lda", lda}, left ? m : n, problem.a, &Arguments::a);
  call.add_matrices({"B", b, "ldb", ldb}, m, problem.b, &Arguments::b);
  call.run(problem, "batchCount", batch);
}

void batched_gesv(Call& call, int n, int nrhs, const void* a, int lda, const void* b, int ldb, int* info,
                  int batch) {
  Gesv problem{.type = call.type, .n = n, .nrhs = nrhs};
  call.empty = n <= 0 || nrhs <= 0 || batch <= 0;
  call.in_place = true;
  call.arguments.info = info;
  call.check_order("n", n);
  check_count("nrhs", nrhs);
  call.add_matrices({"A", a, "lda", lda}, n, problem.a, &Arguments::a);
  call.add_matrices({"B", b, "ldb", ldb}, n, problem.b, &Arguments::b);
  if (!call.empty && info == nullptr) refuse("info is null, so a singular system would pass for solved");
  call.run(problem, "batchSize", batch);
}

void batched_geqrf(Call& call, int m, int n, const void* a, int lda, const void* tau, int* info, int batch) {
  Geqrf problem{.type = call.type, .m = m, .n = n};
  call.empty = m <= 0 || n <= 0 || batch <= 0;
  call.report_places_to(info);
  call.at(1), call.check_order("m", m);
  call.at(2), call.check_order("n", n);
  call.at(3), call.add_matrices({"A", a, "lda", lda}, m, problem.a, &Arguments::a);
  call.at(5), call.add_vectors({"Tau", tau, "", 1}, std::min(m, n), problem.tau, &Arguments::tau);
  call.at(7), call.run(problem, "batchSize", batch);
}

void batched_gels(Call& call, shoalOperation_t trans, int m, int n, int nrhs, const void* a, int lda,
                  const void* c, int ldc, int* info, int* device_info, int batch) {
  Gels problem{.type = call.type, .m = m, .n = n, .nrhs = nrhs, .keep_factors = nrhs > 0, .discard = true};
  call.empty = n <= 0 || nrhs <= 0 || batch <= 0;
  call.in_place = true;
  call.arguments.info = device_info;
  call.report_places_to(info);
  call.at(1);
  if (op_of("trans", trans) != Op::none)
    refuse_value("trans", trans, "but only SHOAL_OP_N is supported", SHOAL_STATUS_NOT_SUPPORTED);
  call.at(2), call.check_order("m", m);
  call.at(3), call.check_order("n", n);
  if (n > m) refuse_value("n", n, "which is more than m: use a plan of gelss", SHOAL_STATUS_NOT_SUPPORTED);
  call.at(4), check_count("nrhs", nrhs);
  call.at(5), call.add_matrices({"A", a, "lda", lda}, m, problem.a, &Arguments::a);
  call.at(7), call.add_matrices({"C", c, "ldc", ldc}, m, problem.b, &Arguments::b);
  call.at(11), call.run(problem, "batchSize", batch);
}

}  // namespace
}  // namespace shoal::c

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define SHOAL_SOLVERS(letter, T, type)                                                                       \
  shoalStatus_t shoal##letter##getrfBatched(shoalHandle_t handle, int n, T* const A[], int lda, int* P,      \
                                            int* info, int batchSize) {                                      \
    SHOAL_FORWARD(type, batched_getrf, n, A, lda, P, info, batchSize);                                       \
  }                                                                                                          \
  shoalStatus_t shoal##letter##getrsBatched(shoalHandle_t handle, shoalOperation_t trans, int n, int nrhs,   \
                                            const T* const A[], int lda, const int* P, T* const B[],         \
                                            int ldb, int* info, int batchSize) {                             \
    SHOAL_FORWARD(type, batched_getrs, trans, n, nrhs, A, lda, P, B, ldb, info, batchSize);                  \
  }                                                                                                          \
  shoalStatus_t shoal##letter##getriBatched(shoalHandle_t handle, int n, const T* const A[], int lda,        \
                                            const int* P, T* const C[], int ldc, int* info, int batchSize) { \
    SHOAL_FORWARD(type, batched_getri, n, A, lda, P, C, ldc, info, batchSize);                               \
  }                                                                                                          \
  shoalStatus_t shoal##letter##matinvBatched(shoalHandle_t handle, int n, const T* const A[], int lda,       \
                                             T* const Ainv[], int lda_inv, int* info, int batchSize) {       \
    SHOAL_FORWARD(type, batched_matinv, n, A, lda, Ainv, lda_inv, info, batchSize);                          \
  }                                                                                                          \
  shoalStatus_t shoal##letter##trsmBatched(shoalHandle_t handle, shoalSideMode_t side, shoalFillMode_t uplo, \
                                           shoalOperation_t trans, shoalDiagType_t diag, int m, int n,       \
                                           const T* alpha, const T* const A[], int lda, T* const B[],        \
                                           int ldb, int batchCount) {                                        \
    SHOAL_FORWARD(type, batched_trsm, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, batchCount);     \
  }                                                                                                          \
  shoalStatus_t shoal##letter##gesvBatched(shoalHandle_t handle, int n, int nrhs, const T* const A[],        \
                                           int lda, T* const B[], int ldb, int* info, int batchSize) {       \
    SHOAL_FORWARD(type, batched_gesv, n, nrhs, A, lda, B, ldb, info, batchSize);                             \
  }                                                                                                          \
  shoalStatus_t shoal##letter##geqrfBatched(shoalHandle_t handle, int m, int n, T* const A[], int lda,       \
                                            T* const Tau[], int* info, int batchSize) {                      \
    SHOAL_FORWARD(type, batched_geqrf, m, n, A, lda, Tau, info, batchSize);                                  \
  }                                                                                                          \
  shoalStatus_t shoal##letter##gelsBatched(shoalHandle_t handle, shoalOperation_t trans, int m, int n,       \
                                           int nrhs, T* const A[], int lda, T* const C[], int ldc,           \
                                           int* info, int* devInfo, int batchSize) {                         \
    SHOAL_FORWARD(type, batched_gels, trans, m, n, nrhs, A, lda, C, ldc, info, devInfo, batchSize);          \
  }
// NOLINTEND(bugprone-macro-parentheses)

SHOAL_IN_EVERY_TYPE(SHOAL_SOLVERS)
