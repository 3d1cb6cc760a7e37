#include "parallel.hpp"
#include "rig.hpp"
#include "trial.hpp"

namespace shoal::test {
namespace {

template <class T, class Function>
int gesv_with(Function gesv, shoalHandle_t handle, const Call& call, char* block, void** pointers) {
  return gesv(handle, call.m, call.n, reinterpret_cast<T**>(pointers), call.lda,
              reinterpret_cast<T**>(pointers + call.systems), call.ldb,
              reinterpret_cast<int*>(block + call.info_at), call.batch);
}

int perform_gesv(shoalHandle_t handle, const Call& call, char* block, void** pointers) {
  if (call.type == 0) return gesv_with<float>(shoalSgesvBatched, handle, call, block, pointers);
  if (call.type == 1) return gesv_with<double>(shoalDgesvBatched, handle, call, block, pointers);
  if (call.type == 2) return gesv_with<float2>(shoalCgesvBatched, handle, call, block, pointers);
  return gesv_with<double2>(shoalZgesvBatched, handle, call, block, pointers);
}

// On several threads, which share the handle.
void check_trials(const Rig& rig, const std::vector<Trial>& trials) {
  std::vector<Trial> results = trials;
  std::vector<std::string> messages(trials.size());
  detail::parallel_for(trials.size(), detail::hardware_threads(), [&](std::size_t index) {
    Call& call = results[index].call;
    Buffer<char> block(rig.engine, results[index].block);
    std::vector<void*> addresses(2 * call.systems);
    point_into(&call, block.data(), addresses.data());
    Buffer<void*> pointers(rig.engine, addresses);
    if (call.routine == GESV) {
      call.status = perform_gesv(rig.handle, call, block.data(), pointers.data());
    } else {
      perform(rig.handle, &call, block.data(), pointers.data());
    }
    messages[index] = shoalGetLastErrorMessage();
    block.download(results[index].block);
  });
  for (std::size_t index = 0; index < trials.size(); ++index) {
    INFO(messages[index]);
    check_outcome(trials[index], results[index]);
  }
}

// Refused calls read none of these.
double* const some_a[1] = {};
double* const some_b[1] = {};
int some_integers[2] = {};

TEST_CASE_FIXTURE(Rig, "calls renamed from cuBLAS's give LAPACK's results and write nothing else") {
  check_trials(*this, cublas_trials());
}

TEST_CASE_FIXTURE(Rig, "gesvBatched solves over B, leaves A, and keeps a singular system's B") {
  std::vector<Trial> trials;
  for (int type = 0; type < (on_gpu() ? 4 : 1); ++type) {
    Call call{};
    call.routine = GESV;
    call.type = type;
    call.pivoted = 1;
    call.m = type == 1 ? 40 : 3 + 3 * type;
    call.n = 2;
    trials.emplace_back(call);
  }
  check_trials(*this, trials);
}

TEST_CASE("one kernel serves all the leading dimensions that are not packed") {
  CHECK(shoalDgetrfBatched(Rig().handle, 2, nullptr, 3, nullptr, nullptr, 0) == SHOAL_STATUS_SUCCESS);
  setenv("SHOAL_CACHE_ONLY", "1", 1);
  const Rig rig;
  unsetenv("SHOAL_CACHE_ONLY");
  for (const int lda : {4, 5, 977})
    CHECK(shoalDgetrfBatched(rig.handle, 2, nullptr, lda, nullptr, nullptr, 0) == SHOAL_STATUS_SUCCESS);
}

TEST_CASE_FIXTURE(Rig, "empty calls succeed with null pointers") {
  int info = 99;
  CHECK(shoalCgetrfBatched(handle, 0, nullptr, 1, nullptr, nullptr, 4) == 0);
  CHECK(shoalDgetrfBatched(handle, 3, nullptr, 4, some_integers, nullptr, 0) == 0);
  CHECK(shoalZgetrsBatched(handle, SHOAL_OP_N, 3, 0, nullptr, 3, nullptr, nullptr, 3, &info, 4) == 0);
  CHECK(info == 0);
  CHECK(shoalCgetriBatched(handle, 0, nullptr, 1, nullptr, nullptr, 1, nullptr, 4) == 0);
  CHECK(shoalSmatinvBatched(handle, 0, nullptr, 1, nullptr, 1, nullptr, 4) == 0);
  CHECK(shoalDtrsmBatched(handle, SHOAL_SIDE_RIGHT, 0, 0, 0, 0, 3, nullptr, nullptr, 3, nullptr, 1, 4) == 0);
  CHECK(shoalZgesvBatched(handle, 3, 0, nullptr, 3, nullptr, 3, nullptr, 4) == 0);
}

TEST_CASE_FIXTURE(Rig, "a bad argument of a batched call is named") {
  int* const info = some_integers;
  check_status(shoalDgetrfBatched(nullptr, 2, some_a, 2, nullptr, info, 1), "handle is null",
               SHOAL_STATUS_NOT_INITIALIZED);
  check_status(shoalDgetrfBatched(handle, -1, some_a, 2, nullptr, info, 1), "shoalDgetrfBatched: n is -1");
  check_status(shoalDgetrfBatched(handle, 2, nullptr, 2, nullptr, info, 1), "A is null");
  check_status(shoalDgetrfBatched(handle, 2, some_a, 1, nullptr, info, 1), "lda is 1");
  check_status(shoalDgetrfBatched(handle, 2, some_a, 2, nullptr, info, -1), "batchSize is -1");
  check_status(shoalDgetriBatched(handle, 2, some_a, 2, nullptr, nullptr, 2, info, 1), "C is null");
  check_status(shoalDgetriBatched(handle, 2, some_a, 2, nullptr, some_b, 1, info, 1), "ldc is 1");
  check_status(shoalDmatinvBatched(handle, 2, some_a, 2, nullptr, 2, info, 1), "Ainv is null");
  check_status(shoalDmatinvBatched(handle, 2, some_a, 2, some_b, 1, info, 1), "lda_inv is 1");
  check_status(shoalDgesvBatched(handle, 2, -1, some_a, 2, some_b, 2, info, 1), "nrhs is -1");
  check_status(shoalDgesvBatched(handle, 2, 1, some_a, 2, some_b, 1, info, 1), "ldb is 1");
  check_status(shoalDgesvBatched(handle, 2, 1, some_a, 2, some_b, 2, nullptr, 1), "info is null");

  const double one = 1;
  check_status(shoalDtrsmBatched(handle, 2, 0, 0, 0, 2, 3, &one, some_a, 3, some_b, 2, 1), "side is 2");
  check_status(shoalDtrsmBatched(handle, 0, 2, 0, 0, 2, 3, &one, some_a, 3, some_b, 2, 1), "uplo is 2");
  check_status(shoalDtrsmBatched(handle, 0, 0, 0, -1, 2, 3, &one, some_a, 3, some_b, 2, 1), "diag is -1");
  check_status(shoalDtrsmBatched(handle, 0, 0, 0, 0, 2, 3, nullptr, some_a, 3, some_b, 2, 1),
               "alpha is null");
  check_status(shoalDtrsmBatched(handle, 1, 0, 0, 0, 2, 3, &one, some_a, 2, some_b, 2, 1), "lda is 2");
  check_status(shoalDtrsmBatched(handle, 1, 0, 0, 0, 4, 3, &one, some_a, 3, some_b, 3, 1), "ldb is 3");
}

TEST_CASE_FIXTURE(Rig, "getrsBatched gives the place of a bad argument in info") {
  const auto check = [&](int place, const char* part, int trans, int n, int nrhs, double* const* a, int lda,
                         double* const* b, int ldb, int batch) {
    int info = 0;
    check_status(shoalDgetrsBatched(handle, trans, n, nrhs, a, lda, nullptr, b, ldb, &info, batch), part);
    CHECK(info == -place);
  };
  check(1, "trans is 3", 3, 2, 1, some_a, 2, some_b, 2, 1);
  check(2, "n is -2", 0, -2, 1, some_a, 2, some_b, 2, 1);
  check(3, "nrhs is -1", 0, 2, -1, some_a, 2, some_b, 2, 1);
  check(4, "A is null", 0, 2, 1, nullptr, 2, some_b, 2, 1);
  check(5, "lda is 1", 0, 2, 1, some_a, 1, some_b, 2, 1);
  check(7, "B is null", 0, 2, 1, some_a, 2, nullptr, 2, 1);
  check(8, "ldb is 1", 0, 2, 1, some_a, 2, some_b, 1, 1);
  check(10, "batchSize is -1", 0, 2, 1, some_a, 2, some_b, 2, -1);
  check_status(shoalDgetrsBatched(handle, 0, 2, 1, some_a, 2, nullptr, some_b, 2, nullptr, 1),
               "info is null");
}

TEST_CASE_FIXTURE(Rig, "only an order past the engine's limit is not supported") {
  constexpr int limit = 512;
  const auto trsm = [&](shoalSideMode_t side, int m, int n) {
    return shoalDtrsmBatched(handle, side, 0, 0, 0, m, n, nullptr, nullptr, 9999, nullptr, 9999, 0);
  };
  CHECK(trsm(SHOAL_SIDE_LEFT, limit, 0) == 0);
  CHECK(trsm(SHOAL_SIDE_LEFT, 0, limit + 1) == 0);
  check_status(trsm(SHOAL_SIDE_LEFT, limit + 1, 0), "m is 513", SHOAL_STATUS_NOT_SUPPORTED);
  check_status(trsm(SHOAL_SIDE_RIGHT, 0, limit + 1), "n is 513", SHOAL_STATUS_NOT_SUPPORTED);
  check_status(shoalDgetrfBatched(handle, limit + 1, nullptr, 9999, nullptr, nullptr, 0), "shoal::large",
               SHOAL_STATUS_NOT_SUPPORTED);
}

}  // namespace
}  // namespace shoal::test
