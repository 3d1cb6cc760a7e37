#include "suites.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "problem/text.hpp"

namespace shoal::bench {
namespace {

void add_solvers(std::vector<Case>& cases) {
  add_cases(cases, "gesv f32,f64,c64,c128 keep_factors=false,true n=1..32");
  add_cases(cases, "getrf f32,f64,c64,c128 n=1..32");
  add_cases(cases, "getrs f32,f64,c64,c128 op=none,transpose n=1..32");
  add_cases(cases, "getrs c64,c128 op=adjoint n=1..32");
  add_cases(cases, "gesv f64 a=pointers b=pointers keep_factors n=1..32");
  for (const std::string_view layout : {"row-major", "interleaved"}) {
    add_cases(cases, fmt::format("gesv f32,f64 n=3,8,16 a={0} b={0}", layout));
    add_cases(cases, fmt::format("getrf f32,f64 n=3,8,16 a={}", layout));
    add_cases(cases, fmt::format("getrs f32,f64 n=3,8,16 a={0} b={0}", layout));
    add_cases(cases, fmt::format("gesv f64 n=17,24,32,54,101,128 a={0} b={0}", layout));
    add_cases(cases, fmt::format("getrf f64 n=17,24,32,54,101,128 a={}", layout));
    add_cases(cases, fmt::format("getrs f64 n=17,24,32,54,101,128 a={0} b={0}", layout));
  }
  for (const int n : {4, 20, 54}) {
    for (const std::string_view problem : {"gesv f64", "getrf f64", "getrs f64"})
      add_cases(cases, fmt::format("{} n={} a=column-major:open,column-major:{}", problem, n, n + 2));
  }
  add_cases(cases, "gesv f32,f64,c64,c128 n=1..3 algorithm=cramer,unrolled");
  add_cases(cases, "gesv f64 n=3", 80'000);
  add_cases(cases, "gesv c128 n=6", 500'000);
  add_cases(cases, "gesv f64 n=33..128,160,192,256,384,512");
  add_cases(cases, "gesv f32,c64,c128 n=33..128");
  add_cases(cases, "gesv f64 n=32,54,96,128 algorithm=block");
  add_cases(cases, "gesv f64 n=54 nrhs=8 algorithm=huard,block");
  add_cases(cases, "getrf f64 n=33..128");
  add_cases(cases, "getrs f64 n=33..128");
  add_cases(cases, "gesv f64 a=pointers b=pointers keep_factors n=54,64,96,128");
  for (const int n : {4, 8, 16, 22, 32, 54, 64, 128}) {
    add_cases(cases, fmt::format("gesv f64 n={0} nrhs={0}", n));
    add_cases(cases, fmt::format("getrs f64 n={0} nrhs={0}", n));
    add_cases(cases, fmt::format("gesv f64 n={} a=shared", n));
  }
  add_cases(cases, "gesv f64 n=4,16,54", 256);
}

void add_family(std::vector<Case>& cases) {
  add_cases(cases, "inverse f64 n=2..64");
  add_cases(cases, "gesv f64 n=1..128");
  add_cases(cases, "gesv f64 rcond n=1..16");
  add_cases(cases, "posv f64 n=2..128,192,256,384,512");
  for (const std::string_view size : {"m=8 n=4", "m=12 n=6", "m=16 n=4,8", "m=24 n=12", "m=32 n=8,16",
                                      "m=48 n=12", "m=64 n=8,16", "m=128 n=32", "m=256 n=64"})
    add_cases(cases, fmt::format("gels f64 {}", size));
  add_cases(cases, "gesv f64 rcond=false,true n=32,64,128");
  for (const std::string_view problems :
       {"inverse f64 n=96,128", "inverse f32,c128 n=4,12,32,64", "inverse c64 n=12",
        "potrf f64 n=128,256,512", "posv f32,c128 n=4,12,32,64", "posv c64 n=12", "getri f64 n=4,16,64",
        "det f64 n=4,16,64", "potrf f64 n=4,16,64", "potrs f64 n=4,16,64"})
    add_cases(cases, problems);
  add_cases(cases, "det f64 logarithm n=16");
  add_cases(cases, "posv f64 triangle=upper n=8,32,64");
  add_cases(cases, "gesv f64 pivoting=none n=8,32,64");
  add_cases(cases, "getrf f64 n=16 pivoting=none");
  add_cases(cases, "inverse f64 n=16 pivoting=none");
  add_cases(cases, "inverse f64 n=8 rcond");
  for (const std::string_view size : {"m=8 n=4", "m=32 n=16", "m=128 n=32"})
    add_cases(cases, fmt::format("geqrf f64 {}", size));
  for (const std::string_view size : {"m=8 n=4", "m=64 n=16"})
    add_cases(cases, fmt::format("gels f32,c64,c128 {}", size));
}

void add_spectral(std::vector<Case>& cases) {
  for (const std::string_view operation : {"syev {} vectors", "gesvd {} vectors=thin"}) {
    add_cases(cases, fmt::format(fmt::runtime(operation), "f32,f64 n=2,3,4,6,8,12,16,24,32,64,128"));
    add_cases(cases, fmt::format(fmt::runtime(operation), "c64,c128 n=2,4,8,16,32,64,128"));
  }
  for (const std::string_view size : {"m=64 n=16", "m=128 n=32"})
    add_cases(cases, fmt::format("gesvd f32,f64 {} vectors=thin", size));
  add_cases(cases, "polar f32,f64 n=3 rotation");
  for (const std::string_view size : {"m=12 n=3", "m=64 n=16", "m=128 n=32"}) {
    add_cases(cases, fmt::format("gels f64 {}", size));
    add_cases(cases, fmt::format("gelss f64 {}", size));
  }
}

void add_band(std::vector<Case>& cases) {
  constexpr std::string_view interleaved = "a=interleaved b=interleaved";
  for (const std::string_view layout : {std::string_view(), interleaved})
    add_cases(cases, fmt::format("gtsv f32,f64 n=16,37,64,100,256,1000,1024 {}", layout));
  add_cases(cases, fmt::format("gbsv f32,f64 kl=2 ku=2 n=16,37,64,100,256,1024 {}", interleaved));
  add_cases(cases, fmt::format("btsv f64 count=32 n=2,3,5 {}", interleaved));
  for (const std::string_view problems :
       {"gtsv f64 n=65536", "gtsv f64 periodic n=256", "gttrs f64 a=shared n=256",
        "gbsv f64 kl=4 ku=4 n=64,256", "gbsv f64 kl=8 ku=8 n=64,256", "gbsv f64 kl=16 ku=16 n=256",
        "btsv f64 count=32 n=5,16"})
    add_cases(cases, problems);
  // The three axes of a cube. The last one's lines lie as interleaved systems do.
  add_cases(cases, "gtsv f64 n=256 lines=256 a=shared b=column-major,row-major", 256);
  add_cases(cases, "gtsv f64 n=256 a=shared b=interleaved");
}

void add_blas(std::vector<Case>& cases) {
  add_cases(cases, "gemv f32 n=128 a=shared", 144'000, 9);
  add_cases(cases, "gemv f32,f64 n=2..128,256,512");
  add_cases(cases, "gemv f32,f64 n=3,8,16,33,64,128,512 op=transpose");
  add_cases(cases, "gemv f32,f64 n=3,8,16,32,64,128,256,512 a=shared");
  add_cases(cases, "gemm f32,f64 n=2..32,48,64,128,256,512");
  add_cases(cases, "gemv c64,c128 n=3,8,16,33,64,128");
  add_cases(cases, "gemm c64,c128 n=3,8,16,32,64,128");
  add_cases(cases, "trsm f64 n=2..64,96,128,512");
  add_cases(cases, "trsm f64 n=3,8,16,32,64 triangle=upper op=none,transpose");
  for (const int n : {8, 32, 128})
    add_cases(cases, fmt::format("trsm f64 n={0} nrhs={0} side=left,right", n));
  for (const std::string_view layout : {"row-major", "interleaved", "pointers"}) {
    add_cases(cases, fmt::format("gemv f64 n=3,8,16 a={0} x={0} y={0}", layout));
    add_cases(cases, fmt::format("gemm f64 n=3,8,16 a={0} b={0} c={0}", layout));
  }
}

}  // namespace

void add_cases(std::vector<Case>& cases, std::string_view problems, std::optional<std::int64_t> batch,
               std::int64_t parts) {
  for (const generator::Problem& problem : generator::parse_problems(problems))
    cases.push_back({problem, batch, parts});
}

std::vector<Case> suite_of(std::string_view name) {
  std::vector<Case> all;
  if (name.empty() || name == "solvers") add_solvers(all);
  if (name.empty() || name == "family") add_family(all);
  if (name.empty() || name == "spectral") add_spectral(all);
  if (name.empty() || name == "banded") add_band(all);
  if (name.empty() || name == "blas") add_blas(all);
  std::vector<Case> distinct;
  for (const Case& one : all) {
    if (std::ranges::count(distinct, one) == 0) distinct.push_back(one);
  }
  return distinct;
}

}  // namespace shoal::bench
