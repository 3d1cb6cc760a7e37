#include "mathdx.hpp"

#include <stdexcept>
#include <vector>

#include <fmt/format.h>
#include <libcusolverdx.h>

#include "../peer.hpp"

namespace shoal::bench::dx {
namespace {

void check(commondxStatusType status) {
  if (status == COMMONDX_SUCCESS) return;
  std::size_t size = 0;
  commondxGetLastErrorStrSize(&size);
  std::vector<char> log(size + 1);
  commondxStatusType last = status;
  commondxGetLastErrorStr(&last, size, log.data());
  throw std::runtime_error(fmt::format("libmathdx: {}: {}", commondxStatusToStr(status), log.data()));
}

struct Handle {
  Handle() { check(cusolverdxCreateDescriptor(&value)); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { cusolverdxDestroyDescriptor(value); }

  cusolverdxDescriptor value = 0;
};

constexpr std::pair<std::string_view, cusolverdxFunction> functions[] = {
    {"gesv", CUSOLVERDX_FUNCTION_GESV_PARTIAL_PIVOT},
    {"getrf", CUSOLVERDX_FUNCTION_GETRF_PARTIAL_PIVOT},
    {"getrs", CUSOLVERDX_FUNCTION_GETRS_PARTIAL_PIVOT},
    {"syev", CUSOLVERDX_FUNCTION_HEEV},
    {"gesvd", CUSOLVERDX_FUNCTION_GESVD}};

void describe(const Handle& handle, const Variant& variant) {
  constexpr cusolverdxTransposeMode ops[] = {CUSOLVERDX_TRANSPOSE_MODE_NON_TRANSPOSED,
                                             CUSOLVERDX_TRANSPOSE_MODE_TRANSPOSED,
                                             CUSOLVERDX_TRANSPOSE_MODE_CONJ_TRANSPOSED};
  const auto set = [&](cusolverdxOperatorType name, std::initializer_list<long long> values) {
    check(values.size() == 1 && name != CUSOLVERDX_OPERATOR_LEADING_DIMENSION
              ? cusolverdxSetOperatorInt64(handle.value, name, *values.begin())
              : cusolverdxSetOperatorInt64s(handle.value, name, values.size(), values.begin()));
  };
  const generator::Problem& problem = variant.problem;
  set(CUSOLVERDX_OPERATOR_FUNCTION, {routine_for(problem, functions).value()});
  if (!variant.spectral()) {
    set(CUSOLVERDX_OPERATOR_SIZE, {problem.n(), problem.n(), problem[generator::field::nrhs]});
    set(CUSOLVERDX_OPERATOR_LEADING_DIMENSION, {variant.ld, problem.n()});
  } else if (variant.has("u")) {
    set(CUSOLVERDX_OPERATOR_SIZE, {rows_of(problem), problem.n()});
    set(CUSOLVERDX_OPERATOR_LEADING_DIMENSION, {variant.ld, variant.ld, variant.ld_v()});
    set(CUSOLVERDX_OPERATOR_ARRANGEMENT, {CUSOLVERDX_ARRANGEMENT_COL_MAJOR, CUSOLVERDX_ARRANGEMENT_COL_MAJOR,
                                          CUSOLVERDX_ARRANGEMENT_ROW_MAJOR});
    set(CUSOLVERDX_OPERATOR_JOB, {CUSOLVERDX_JOB_SOME_VECTORS});
  } else {
    set(CUSOLVERDX_OPERATOR_SIZE, {rows_of(problem), problem.n()});
    set(CUSOLVERDX_OPERATOR_LEADING_DIMENSION, {variant.ld});
    set(CUSOLVERDX_OPERATOR_JOB,
        {variant.has("v") ? CUSOLVERDX_JOB_OVERWRITE_VECTORS : CUSOLVERDX_JOB_NO_VECTORS});
  }
  if (variant.has("w")) {
    set(CUSOLVERDX_OPERATOR_FILL_MODE,
        {problem[generator::field::triangle] == Triangle::lower ? CUSOLVERDX_FILL_MODE_LOWER
                                                                : CUSOLVERDX_FILL_MODE_UPPER});
  }
  set(CUSOLVERDX_OPERATOR_TYPE,
      {generator::is_complex(problem.type()) ? CUSOLVERDX_TYPE_COMPLEX : CUSOLVERDX_TYPE_REAL});
  set(CUSOLVERDX_OPERATOR_PRECISION,
      {generator::real_bytes(problem.type()) == 4 ? COMMONDX_PRECISION_F32 : COMMONDX_PRECISION_F64});
  set(CUSOLVERDX_OPERATOR_API, {CUSOLVERDX_API_SMEM});
  set(CUSOLVERDX_OPERATOR_SM, {variant.target.sm * 10});
  set(CUSOLVERDX_OPERATOR_EXECUTION,
      {variant.team == Team::block ? COMMONDX_EXECUTION_BLOCK : COMMONDX_EXECUTION_THREAD});
  if (problem[generator::field::op] != Op::none)
    set(CUSOLVERDX_OPERATOR_TRANSPOSE_MODE, {ops[static_cast<int>(problem[generator::field::op])]});
  if (variant.team == Team::block) {
    if (variant.systems > 0) set(CUSOLVERDX_OPERATOR_BATCHES_PER_BLOCK, {variant.systems});
    if (variant.threads > 0) set(CUSOLVERDX_OPERATOR_BLOCK_DIM, {variant.threads, 1, 1});
  }
  const std::string symbol = fmt::format("dx_{}", problem.operation().name);
  check(cusolverdxSetOptionStr(handle.value, COMMONDX_OPTION_SYMBOL_NAME, symbol.c_str()));
}

}  // namespace

bool takes(const generator::Problem& problem) {
  return routine_for(problem, functions) && exchanges_rows(problem) && is_conventional(problem) &&
         option<SingularVectors>(problem, "vectors") != SingularVectors::full;
}

std::string version() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  check(cusolverdxGetVersion(&major, &minor, &patch));
  return fmt::format("{}.{}.{}", major, minor, patch);
}

Variant with_suggestions(Variant variant) {
  if (variant.systems == 0) {
    const Handle handle;
    describe(handle, variant);
    long long systems = 0;
    check(cusolverdxGetTraitInt64(handle.value, CUSOLVERDX_TRAIT_SUGGESTED_BATCHES_PER_BLOCK, &systems));
    variant.systems = systems;
  }
  // Asked second, because the answer depends on the systems in a block.
  if (variant.threads == 0) {
    const Handle handle;
    describe(handle, variant);
    long long block[3] = {};
    check(cusolverdxGetTraitInt64s(handle.value, CUSOLVERDX_TRAIT_SUGGESTED_BLOCK_DIM, 3, block));
    variant.threads = block[0] * block[1] * block[2];
  }
  return variant;
}

std::int64_t work_size(const Variant& variant) {
  if (!variant.spectral()) return 0;
  const Handle handle;
  describe(handle, variant);
  long long elements = 0;
  check(cusolverdxGetTraitInt64(handle.value, CUSOLVERDX_TRAIT_WORKSPACE_SIZE, &elements));
  return elements;
}

DeviceFunction device_function(const Variant& variant) {
  const Handle handle;
  describe(handle, variant);
  const auto read = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(handle.value, &size));
    std::string bytes(size, '\0');
    check(get(handle.value, size, bytes.data()));
    return bytes;
  };
  return {.lto_ir = read(cusolverdxGetLTOIRSize, cusolverdxGetLTOIR),
          .fatbin = read(cusolverdxGetUniversalFATBINSize, cusolverdxGetUniversalFATBIN)};
}

}  // namespace shoal::bench::dx
