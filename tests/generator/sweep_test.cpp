// Compiles real kernels with NVRTC, which needs no GPU.
#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "cuda/nvrtc_compiler.hpp"
#include "errors.hpp"
#include "parallel.hpp"
#include "problem/text.hpp"
#include "tuning/decide.hpp"

namespace shoal::generator {
namespace {

namespace nvrtc = detail::nvrtc;

constexpr Target hopper{.sm = 90};

void sweep(const std::vector<std::string>& texts, const Target& target, bool stack_allowed) {
  std::vector<Problem> problems;
  for (const std::string& text : texts) {
    for (const Problem& problem : parse_problems(text)) problems.push_back(problem);
  }
  std::vector<nvrtc::Cubin> cubins(problems.size());
  detail::parallel_for(problems.size(), detail::hardware_threads(), [&](std::size_t i) {
    cubins[i] = nvrtc::compile(emit(problems[i], decide(problems[i], target).config), target);
  });
  for (std::size_t i = 0; i < problems.size(); ++i) {
    INFO(to_text(problems[i]), " for ", target.name());
    CHECK(cubins[i].bytes.starts_with("\177ELF"));
    CHECK(cubins[i].registers > 0);
    if (!stack_allowed) CHECK(cubins[i].stack_bytes == 0);
  }
}

TEST_CASE("every operation, algorithm, type and layout compiles for each generation of card") {
  for (const int sm : {75, 80, 90, 120}) {
    sweep({"gesv f32 n=3 a=interleaved b=interleaved algorithm=cramer",
           "gesv c128 n=2 nrhs=9 a=shared b=row-major algorithm=cramer",
           "gesv c64 n=4 a=pointers b=pointers keep_factors algorithm=unrolled",
           "gesv f64 n=11 nrhs=2 a=row-major:12 b=shared x=interleaved algorithm=registers",
           "getrf f64 n=5 a=column-major:6 algorithm=unrolled", "getrf f32 n=32 algorithm=registers",
           "getrs f32 n=4 op=transpose algorithm=unrolled",
           "getrs c128 n=7 nrhs=9 op=adjoint a=interleaved algorithm=registers", "gesv f64 n=200 nrhs=9",
           "getrs c64 n=40 op=adjoint a=shared", "trsm f64 n=9 side=right a=pointers",
           "gemv f32 n=128 a=shared", "gemm c128 m=5 n=3 k=4 op_a=adjoint b=interleaved"},
          {.sm = sm}, true);
  }
}

TEST_CASE("shifted, masked, mixed and assembled kernels compile, and their teams need no stack") {
  const std::string assembly =
      " data_bytes=8 rhs consume assembly=" + UserSource(R"(struct Data { double* y; };
double matrix(const Data& d, long long k, int i, int j) { return d.y[8 * k + i] + (i == j); }
double rhs(const Data& d, long long k, int i, int) { return d.y[8 * k + i]; }
void consume(const Data& d, long long k, int i, int, double x) { d.y[8 * k + i] = x; })")
                                                  .escaped();
  sweep({"gesv f64 n=3,16 shifted masked", "gesv f64 n=8,14 mixed", "gesv f64 n=8,14" + assembly}, hopper,
        false);
  sweep({"getrf c64 n=40 shifted masked mixed", "posv f64 n=50" + assembly}, {.sm = 75}, true);
}

TEST_CASE("the rest of the family compiles in each algorithm, for the oldest card and for sm_90") {
  const std::string each = " algorithm=unrolled,registers,block";
  sweep({"inverse c64 n=4 rcond" + each, "det f64 n=4 logarithm" + each,
         "posv c128 n=4 triangle=upper" + each, "gels f32 m=6 n=3 nrhs=9 keep_factors" + each},
        {.sm = 75}, true);
  sweep({"getri f64 n=4 a=shared x=row-major" + each, "gesv f64 n=4 nrhs=9 rcond pivoting=none" + each,
         "potrs f32 n=4 a=interleaved" + each, "geqrf c64 m=6 n=3 a=pointers" + each, "inverse c128 n=128",
         "posv f64 n=300", "gels f64 m=300 n=200"},
        hopper, true);
}

TEST_CASE("a sample of the family's chosen real kernels has no stack frame on sm_90") {
  sweep({"inverse f64 n=3,8,16,32", "posv f64 n=3,12,32", "gels f64 m=8 n=4", "gels f64 m=64 n=16",
         "gesv f64 n=6,16 rcond", "det f32 n=12"},
        hopper, false);
}

TEST_CASE("no chosen real kernel to order 32 has a stack frame on sm_90") {
  sweep({"gesv f32,f64 n=1..32 keep_factors=false,true", "getrf f32,f64 n=1..32", "getrs f32,f64 n=1..32"},
        hopper, false);
}

TEST_CASE("other layouts, transposition and many right-hand sides need no stack frame either") {
  sweep({"gesv f64 n=3,8,16 a=row-major,interleaved", "gesv f32 n=10,24 a=pointers b=pointers",
         "gesv f64 n=3,7,20 nrhs=100", "gesv f32 n=9,32 nrhs=4 b=row-major keep_factors",
         "gesv f64 n=12 nrhs=100 a=interleaved b=interleaved keep_factors",
         "getrf f64 n=9,32 a=row-major:40,pointers", "getrs f32,f64 n=6,32 op=transpose",
         "getrs f64 n=4,17 nrhs=100 a=shared,interleaved"},
        hopper, false);
}

TEST_CASE("a stack frame is reported, whether the kernel has it or a function that it calls") {
  for (const std::string linkage : {"__forceinline__", "__noinline__"}) {
    CAPTURE(linkage);
    const Source source{.name = "spill", .text = "__device__ " + linkage + R"( int shuffled(const int* p) {
      int local[100] = {};
      for (int i = 0; i < p[0]; ++i) local[p[i]] = i;
      return local[p[1]];
    }
    extern "C" __global__ void spill(int* p) { *p = shuffled(p); })"};
    CHECK(nvrtc::compile(source, hopper).stack_bytes >= 400);
  }
}

TEST_CASE("bad source gives the compiler's log, and an unknown architecture the known ones") {
  const Source source{.name = "broken", .text = "int value = undeclared;"};
  test::check_error(Error::Kind::compilation, {"broken for sm_90", "undeclared"},
                    [&] { nvrtc::compile(source, hopper); });
  test::check_refused({"sm_11,", "sm_90"}, [&] { nvrtc::compile(source, {.sm = 11}); });
}

}  // namespace
}  // namespace shoal::generator
