#include <doctest/doctest.h>

#include <string>

#include "cuda/nvrtc_compiler.hpp"
#include "emit/header.hpp"
#include "errors.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

TEST_CASE("NVRTC takes two headers side by side, and keeps a thread's local arrays in registers") {
  const auto header = [](const char* text) {
    return generator::emit_header(generator::parse_problem(text), {}).text;
  };
  const std::string text = header("gesv f64 n=4") + header("gesv f64 n=4 nrhs=9 a=row-major") + R"(
#ifdef SHOAL_DEVICE
#error a macro was left behind
#endif
extern "C" __global__ void user(double* data) {
  double a[16], b[36];
  for (int e = 0; e < 16; ++e) a[e] = data[e];
  for (int e = 0; e < 36; ++e) b[e] = data[16 + e];
  data[0] = shoal_gesv_f64_n4::gesv(a, b, b) + shoal_gesv_f64_n4_nrhs9_a_row_major::gesv(a, b, b);
  for (int e = 0; e < 36; ++e) data[16 + e] = b[e];
})";
  CHECK(text.find("#include") == std::string::npos);
  generator::Source source;
  source.name = "user";
  source.text = text;
  const detail::nvrtc::Cubin cubin = detail::nvrtc::compile(source, {.sm = 75});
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
  check("of a is open", "gesv f64 n=3 a=row-major:open");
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
