#include <doctest/doctest.h>

#include <algorithm>
#include <complex>
#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "all.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "plan/check_arguments.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using generator::parse_problem;

// The batch stride that a kernel would get for an operand.
std::int64_t stride_of(std::string_view operand, const generator::Problem& problem,
                       const Arguments& arguments) {
  const detail::Contract contract(problem);
  const auto role = std::ranges::find(contract.roles, operand, &detail::Role::name);
  return detail::checked_operands(contract, arguments).at(role - contract.roles.begin()).stride;
}

template <class T>
T* shifted(T* pointer, int bytes) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(pointer) + bytes);
}

// Three systems of order 2, with good arguments for each test to spoil. No answer is 7, so a launch shows.
struct Call {
  void refuses(const std::string& problem, const std::vector<std::string>& parts,
               const Arguments& arguments) const {
    static const Engine planner({.device = device()});
    check_refused(parts, [&] { planner.plan(problem).run(arguments); });
    CHECK(reals.to_vector() == std::vector<double>(reals.size(), 7));
    CHECK(words.to_vector() == std::vector<std::int32_t>(words.size(), 7));
  }

  void refuses(const std::vector<std::string>& parts, const std::function<void(Arguments&)>& spoil) const {
    Arguments arguments = good;
    spoil(arguments);
    refuses("gesv f64 n=2 keep_factors", parts, arguments);
  }

  Engine engine{{.device = device()}};
  Buffer<double> reals{engine, std::vector<double>(24, 7)};
  Buffer<std::int32_t> words{engine, std::vector<std::int32_t>(10, 7)};
  double* a = reals.data();
  double* b = a + 12;
  double* x = a + 18;
  std::int32_t* pivots = words.data();
  std::int32_t* info = pivots + 6;
  Arguments good{.batch = 3, .a = a, .pivots = pivots, .b = b, .x = x, .info = info, .failures = info + 3};
};

TEST_CASE_FIXTURE(Call, "a null operand is refused by name") {
  refuses({"a is null"}, [](Arguments& call) { call.a = nullptr; });
  refuses({"pivots is null"}, [](Arguments& call) { call.pivots = {}; });
  refuses({"b is null"}, [](Arguments& call) { call.b = static_cast<double*>(nullptr); });
  refuses({"x is null"}, [](Arguments& call) { call.x = nullptr; });
}

TEST_CASE_FIXTURE(Call, "a misaligned pointer is refused by name") {
  refuses({"a is at 0x", "8 bytes"}, [&](Arguments& call) { call.a = shifted(a, 4); });
  refuses({"b is at 0x", "8 bytes"}, [&](Arguments& call) { call.b = shifted(b, 1); });
  refuses({"x is at 0x", "8 bytes"}, [&](Arguments& call) { call.x = shifted(x, 4); });
  refuses({"pivots is at 0x", "4 bytes"}, [&](Arguments& call) { call.pivots = shifted(pivots, 2); });
  refuses({"info is at 0x", "4 bytes"}, [&](Arguments& call) { call.info = shifted(info, 2); });
  refuses({"failures is at 0x", "4 bytes"}, [&](Arguments& call) { call.failures = shifted(info, 1); });
}

TEST_CASE_FIXTURE(Call, "a wrong element type is refused, naming both types") {
  refuses({"a points to f32", "needs f64"}, [&](Arguments& call) { call.a = reinterpret_cast<float*>(a); });
  refuses({"b points to c64", "needs f64"},
          [&](Arguments& call) { call.b = reinterpret_cast<std::complex<float>*>(b); });
  refuses({"x points to int32", "needs f64"}, [&](Arguments& call) { call.x = pivots; });
  refuses({"pivots points to f64", "needs int32"}, [&](Arguments& call) { call.pivots = x; });
}

TEST_CASE_FIXTURE(Call, "an output that points to const is refused") {
  refuses({"a points to const"}, [&](Arguments& call) { call.a = static_cast<const double*>(a); });
  refuses({"x points to const"}, [&](Arguments& call) { call.x = static_cast<const double*>(x); });
  refuses({"pivots points to const"},
          [&](Arguments& call) { call.pivots = static_cast<const std::int32_t*>(pivots); });
}

TEST_CASE_FIXTURE(Call, "an array of pointers is taken by the pointers layout and by no other") {
  auto* const array = reinterpret_cast<double**>(a);
  refuses({"a is an array of pointers", "column-major"}, [&](Arguments& call) { call.a = array; });
  const auto factor = [&](const std::vector<std::string>& parts, Operand matrices) {
    refuses("getrf f64 n=2 a=pointers", parts, {.batch = 3, .a = matrices, .pivots = pivots});
  };
  factor({"a is not an array of pointers"}, a);
  factor({"a points to f32"}, reinterpret_cast<float**>(a));
  factor({"a points to const"}, reinterpret_cast<const double**>(a));
  factor({"a is at 0x", "8 bytes"}, shifted(array, 4));
  factor({"a has a stride of 4", "takes none"}, {array, 4});
}

TEST_CASE_FIXTURE(Call, "a negative count or stride is refused, and a size that overflows") {
  refuses({"batch is -1"}, [](Arguments& call) { call.batch = -1; });
  refuses({"stride of b is -2"}, [&](Arguments& call) { call.b = {b, -2}; });
  refuses({"batch is 9223372036854775807", "overflows"}, [](Arguments& call) { call.batch = INT64_MAX; });
  refuses({"size of a overflows"}, [](Arguments& call) { call.batch = INT64_MAX / 16; });
  refuses({"size of b overflows"}, [&](Arguments& call) { call.b = {b, INT64_MAX}; });
  refuses({"size of pivots overflows"}, [&](Arguments& call) { call.pivots = {pivots, INT64_MAX / 8 + 1}; });
}

TEST_CASE_FIXTURE(Call, "a stride at which written systems would share elements is refused") {
  refuses({"a is written", "stride of 3"}, [&](Arguments& call) { call.a = {a, 3}; });
  refuses({"pivots is written", "stride of 1"}, [&](Arguments& call) { call.pivots = {pivots, 1}; });
  refuses({"x is written", "stride of 0"}, [&](Arguments& call) { call.x = {x, 0}; });
}

TEST_CASE_FIXTURE(Call, "an interleaved stride must hold the batch, and a shared operand takes none") {
  const std::string solve = "getrs f64 n=2 a=shared b=interleaved";
  refuses(solve, {"stride of x is 2", "batch of 3"},
          {.batch = 3, .a = a, .pivots = pivots, .b = b, .x = {x, 2}});
  refuses(solve, {"size of b overflows"},
          {.batch = 3, .a = a, .pivots = pivots, .b = {b, INT64_MAX / 8}, .x = x});
  refuses(solve, {"a has a stride of 4", "shared"},
          {.batch = 3, .a = {a, 4}, .pivots = pivots, .b = b, .x = x});
  refuses(solve, {"pivots has a stride of 2", "shared"},
          {.batch = 3, .a = a, .pivots = {pivots, 2}, .b = b, .x = x});
}

TEST_CASE_FIXTURE(Call, "an output that is another argument is refused, but for an x that is just b") {
  refuses({"x is a itself"}, [&](Arguments& call) { call.x = a; });
  refuses({"b is a itself"}, [&](Arguments& call) { call.b = a; });
  refuses({"x is b itself", "stride"}, [&](Arguments& call) { call.x = {b, 3}; });
  refuses({"info is pivots itself"}, [&](Arguments& call) { call.info = pivots; });
  refuses({"failures is pivots itself"}, [&](Arguments& call) { call.failures = pivots; });
  refuses({"info is x itself"}, [&](Arguments& call) { call.info = reinterpret_cast<int*>(x); });
  refuses({"failures is b itself"}, [&](Arguments& call) { call.failures = reinterpret_cast<int*>(b); });
  refuses({"pivots is a itself"}, [&](Arguments& call) { call.pivots = reinterpret_cast<int*>(a); });
  refuses({"failures is info itself"}, [&](Arguments& call) { call.failures = info; });
  refuses("getrf f64 n=2 a=pointers", {"info is pivots itself"},
          {.batch = 3, .a = reinterpret_cast<double**>(a), .pivots = pivots, .info = pivots});
  check_refused({"x is b itself", "layout"}, [&] {
    stride_of("x", parse_problem("gesv f64 n=2 nrhs=2 x=row-major"),
              {.batch = 1, .a = a, .b = b, .x = b, .info = info});
  });
}

TEST_CASE_FIXTURE(Call, "a solve in place is refused without info") {
  refuses({"info is null and x is b"}, [&](Arguments& call) {
    call.x = b;
    call.info = nullptr;
  });
}

TEST_CASE_FIXTURE(Call,
                  "an argument that the operation does not take is refused, even with nothing to solve") {
  refuses("gesv f64 n=0", {"pivots is given", "'gesv f64 n=0'"}, good);
  refuses("getrf f64 n=2 a=pointers", {"b is given"}, {.b = b});
  refuses("getrf f64 n=2 a=pointers", {"x is given"}, {.x = x});
  refuses("getrs f64 n=2 a=shared b=interleaved", {"info is given"}, good);
  refuses("getrs f64 n=2 a=shared b=interleaved", {"failures is given"}, {.failures = info});
}

TEST_CASE_FIXTURE(Call, "with nothing to solve, info is cleared and nothing else is written") {
  for (const char* problem : {"gesv f64 n=0", "gesv f64 n=2 nrhs=0"}) {
    words.upload(std::vector<std::int32_t>(10, 7));
    engine.plan(problem).run({.batch = 3, .a = a, .info = info, .failures = info + 3});
    CHECK(words.to_vector() == std::vector<std::int32_t>{7, 7, 7, 7, 7, 7, 0, 0, 0, 7});
    CHECK(reals.to_vector() == std::vector<double>(24, 7));
  }
}

TEST_CASE_FIXTURE(Call, "factors at a stride of 0 share their pivots too, unless those have a stride") {
  const auto stride_with = [&](Operand given) {
    const Arguments call{.batch = 3, .a = {a, 0}, .pivots = given, .b = b, .x = b};
    return stride_of("pivots", parse_problem("getrs f64 n=2"), call);
  };
  CHECK(stride_with(pivots) == 0);
  CHECK(stride_with({pivots, 2}) == 2);
}

TEST_CASE_FIXTURE(Call, "an output is refused exactly when two of its systems share an element") {
  std::mt19937 random(1);
  const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  std::vector<double> output(1000);
  int nested = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const bool by_rows = between(0, 1) == 1;
    const int length = between(1, 4);
    const int count = between(1, 4);
    const int ld = length + between(0, 12);
    const int stride = between(0, count * ld + 1);
    const int batch = between(1, 6);
    CAPTURE(trial);
    std::set<int> places;
    for (int i = 0; i < batch * count * length; ++i)
      places.insert(i / length / count * stride + i / length % count * ld + i % length);
    const bool apart = std::ssize(places) == batch * count * length;

    const generator::Problem problem =
        generator::make_problem(Gesv{.n = by_rows ? count : length,
                                     .nrhs = by_rows ? length : count,
                                     .x = by_rows ? Layout::row_major(ld) : Layout::column_major(ld)});
    const auto check = [&] {
      return stride_of("x", problem,
                       {.batch = batch, .a = {a, 1}, .b = {b, 0}, .x = {output.data(), stride}});
    };
    if (apart) {
      CHECK(check() == stride);
    } else {
      check_refused({"x is written"}, check);
    }
    if (apart && batch > 1 && stride < (count - 1) * ld) ++nested;
  }
  CHECK(nested > 100);
}

}  // namespace
}  // namespace shoal::test
