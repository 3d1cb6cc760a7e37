#include <doctest/doctest.h>

#include <string>

#include <fmt/ranges.h>

#include "cases.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "dealer.hpp"
#include "device.hpp"
#include "emit/header.hpp"
#include "errors.hpp"
#include "kernels.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

// A user's kernel that gives each team a system of a plan's arguments, so that it can stand in for that
// plan's.
Recipe calling_header(const Problem& problem, std::optional<int> lanes = {}) {
  using generator::Slot;
  generator::DeviceHeader header =
      generator::emit_header(problem, {.name = "own", .lanes = lanes, .for_host = !on_gpu()});
  std::vector<std::string> arguments;
  std::string reports;
  for (const generator::Shape& shape : generator::operands_of(problem)) {
    const bool real = shape.slot == Slot::logarithm || shape.slot == Slot::rcond;
    const std::string address = fmt::format("(static_cast<{0}*>(all.{1}.data) + k * all.{1}.stride)",
                                            shape.slot == Slot::pivots ? "int"
                                            : real                     ? "Real"
                                                                       : "Element",
                                            shape.slot == Slot::sign ? "det" : shape.name);
    arguments.push_back(shape.slot < Slot::det ? address : real ? "real" : "number");
    if (shape.slot >= Slot::det) reports += fmt::format("*{} = {};", address, arguments.back());
  }
  if (problem.has_alpha()) arguments.emplace_back("detail::converted<Element>(all.alpha)");
  const bool team = header.config.lanes > 1;
  if (team) arguments.emplace_back("reinterpret_cast<Scratch*>(detail::shared_memory())[team], active");
  header.config.threads = 64;
  const std::string text =
      fmt::format(R"({0}
using namespace own;
extern "C" __global__ void user(const detail::Arguments all) {{
  const int team = detail::thread_index() / lanes;
  const long long k = all.first + detail::block_index() * (64 / lanes) + team;
  const bool active = k < all.end && detail::slice_index() == 0;
  if (lanes == 1 && !active) return;
  [[maybe_unused]] Element number;
  [[maybe_unused]] Real real;
  {1}own::{2}({3});
  if (!active || detail::thread_index() % lanes != lanes - 1) return;
  {4}{5}
}})",
                  header.text, problem.has_info() ? "const int info = " : "", name(problem.operation),
                  fmt::join(arguments, ", "), reports,
                  problem.has_info() ? "if (all.info) all.info[k] = info; if (all.failures && info) "
                                       "detail::atomic_increment(all.failures);"
                                     : "");
  const int scratch =
      team ? generator::matrix_bytes(problem) + 4 * 16 * static_cast<int>(problem.n) + 512 : 0;
  return {
      .problem = problem,
      .config = header.config,
      .source = generator::Source{
          .name = "user", .text = text, .threads = 64, .shared_bytes = 64 / header.config.lanes * scratch}};
}

Recipes header_kernels() {
  Recipes recipes;
  for (const char* text :
       {"gesv f64 n=3", "gesv c64 n=13 nrhs=6 keep_factors rcond a=row-major:15", "inverse f64 n=9",
        "getrs f32 n=5 op=transpose", "posv f64 n=20 b=column-major:21"})
    recipes.push_back(calling_header(generator::parse_problem(text)));
  if (!on_gpu()) return recipes;
  for (const int lanes : {1, 2, 4})
    recipes.push_back(calling_header(generator::parse_problem("gesv f64 n=8"), lanes));
  for (const Problem& problem : generator::parse_problems("gesv f32,c128 n=1,16,24,32"))
    recipes.push_back(calling_header(problem));
  recipes.push_back(calling_header(generator::parse_problem("getrs f64 n=70")));
  Dealer dealer("headers");
  for (const Problem& form : family_forms()) {
    for (const Algorithm algorithm : {Algorithm::unrolled, Algorithm::registers})
      recipes.push_back(
          calling_header(generator::checked(sized_for(algorithm, dealer.typed(form), dealer.random()))));
  }
  return recipes;
}

TEST_CASE("a header's function gives right answers in a kernel of the user's") {
  for_each_kernel(header_kernels(), [](const Kernel& kernel, Random& random) {
    verify(kernel, mixed_batch(kernel.problem, kernel.systems_per_block + 3, random), random);
  });
}

TEST_CASE("a header's triangular solve takes alpha") {
  const Recipe recipe = calling_header(generator::parse_problem("trsm f64 n=2"));
  const Buffer<double> a(engine(), std::vector<double>{2, 1, 99, 4});
  Buffer<double> b(engine(), std::vector<double>{2, 9});
  detail::EngineAccess::plan(engine(), recipe.problem, *recipe.config, *recipe.source)
      .run({.batch = 1, .a = a.data(), .b = b.data(), .x = b.data(), .alpha = 3});
  CHECK(b.to_vector() == std::vector<double>{3, 6});
}

TEST_CASE("NVRTC takes two headers side by side, and keeps a thread's local arrays in registers") {
  const auto header = [](const char* text) {
    return generator::emit_header(generator::parse_problem(text), {}).text;
  };
  const std::string text = header("gesv f64 n=4") + header("gesv f64 n=4 nrhs=2 a=row-major") + R"(
#ifdef SHOAL_DEVICE
#error a macro was left behind
#endif
extern "C" __global__ void user(double* data) {
  double a[16], b[8];
  for (int e = 0; e < 16; ++e) a[e] = data[e];
  for (int e = 0; e < 8; ++e) b[e] = data[16 + e];
  data[0] = shoal_gesv_f64_n4::gesv(a, b, b) + shoal_gesv_f64_n4_nrhs2_a_row_major::gesv(a, b, b);
  for (int e = 0; e < 8; ++e) data[16 + e] = b[e];
})";
  CHECK(text.find("#include") == std::string::npos);
  const detail::nvrtc::Cubin cubin = detail::nvrtc::compile({.name = "user", .text = text}, {.sm = 75});
  CHECK(cubin.registers > 0);
  CHECK(cubin.stack_bytes == 0);
}

TEST_CASE("what cannot be a header is refused") {
  const auto check = [](const std::string& message, const char* text,
                        const generator::HeaderOptions& options = {}) {
    check_refused({message}, [&] { generator::emit_header(generator::parse_problem(text), options); });
  };
  check("only to order 32", "gesv f64 n=33");
  check("gemm has no header", "gemm f64 n=3");
  check("is empty", "gesv f64 n=0");
  check("not shifted", "gesv f64 n=3 shifted");
  check("algorithm=block", "gesv f64 n=3 algorithm=block");
  check("b is pointers", "gesv f64 n=3 b=pointers");
  check("lanes is 1, but 'gesv f64 n=32' takes 16 or 32", "gesv f64 n=32", {.lanes = 1});
  for (const char* name : {"", "3d", "a b", "x{}"}) check("must be a letter", "gesv f64 n=3", {.name = name});
  for (const char* name : {"alignas", "double", "std"}) check("is reserved", "gesv f64 n=3", {.name = name});
}

}  // namespace
}  // namespace shoal::test
