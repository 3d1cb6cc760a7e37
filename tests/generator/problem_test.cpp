#include <doctest/doctest.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "all.hpp"
#include "errors.hpp"
#include "method/config.hpp"
#include "problem/signature.hpp"
#include "problem/text.hpp"
#include "target.hpp"

namespace shoal::generator {
namespace {

using test::check_refused;
using Texts = std::vector<std::string>;

constexpr int max_order = 512;
constexpr Type all_types[] = {Type::f32, Type::f64, Type::c64, Type::c128};

Texts expanded(std::string_view text) {
  Texts texts;
  for (const Problem& problem : parse_problems(text)) texts.push_back(to_text(problem));
  return texts;
}

// Draws every key of any operation, but for those of an assembly. The fields may not go together.
Problem any_fields(std::mt19937_64& random) {
  const auto below = [&](std::int64_t count) { return static_cast<std::int64_t>(random() % count); };
  const Operation& operation = *all_operations()[below(std::ssize(all_operations()))];
  Problem problem(operation, all_types[below(4)], 0);
  for (const Key& key : operation.fields.keys) {
    const Field& own = *key.field;
    if (!key.in_text) continue;
    if (own.kind == Field::Kind::size)
      problem.set_value(own, below(below(2) == 0 ? 9 : operation.limit.largest + 1));
    if (own.kind == Field::Kind::word && below(2) == 0)
      problem.set_value(own, below(std::ssize(own.vocabulary.words)));
    if (own.kind == Field::Kind::flag && below(4) == 0) problem.set_value(own, std::int64_t{1});
  }
  problem = without_assembly(problem);
  if (problem.has(field::nrhs)) problem.set(field::nrhs, below(4) == 0 ? max_count - below(3) : below(8));
  for (const Shape& shape : signature_of(problem).operands) {
    if (shape.field == nullptr) continue;
    const auto kind = static_cast<Layout::Kind>(below(shape.written ? 4 : 5));
    const std::int64_t packed = leading_dimension(with_ld(kind, {}), shape.rows, shape.columns);
    problem.set(*shape.field, below(2) == 0 ? with_ld(kind, {})
                              : below(4) == 0 && !problem[field::mixed]
                                  ? with_ld(kind, Layout::open)
                                  : with_ld(kind, std::min(max_count, packed + below(3))));
  }
  return problem;
}

std::optional<Problem> if_good(const Problem& problem) try { return checked(problem); } catch (const Error&) {
  return std::nullopt;
}

TEST_CASE("the text form of any problem reads back as it, in any letter case and spacing") {
  std::mt19937_64 random(1);
  std::map<const Operation*, int> tried;
  for (int trial = 0; trial < 700 * std::ssize(all_operations()); ++trial) {
    const std::optional<Problem> good = if_good(any_fields(random));
    if (!good) continue;
    const Problem& problem = *good;
    ++tried[&problem.operation()];
    const std::string text = to_text(problem);
    std::string respelt = "\t";
    for (const char c : text) {
      if (c == ' ') respelt += std::string(random() % 3, " \t\r\n"[random() % 4]);
      respelt += random() % 2 == 0 ? c : static_cast<char>(std::toupper(c));
    }
    CAPTURE(respelt);
    REQUIRE(parse_problem(text) == problem);
    REQUIRE(parse_problem(respelt + "\r\n") == problem);
    REQUIRE(checked(problem) == problem);
  }
  for (const Operation* operation : all_operations())
    CHECK_MESSAGE(tried[operation] > 100, std::string(operation->name));
}

TEST_CASE("text and descriptors give the same problems") {
  CHECK(parse_problem("gesv f64 n=3") == make_problem(Gesv{.n = 3}));
  CHECK(parse_problem("gesv f32 keep-factors n=8 b=row_major:5 nrhs=2 algorithm=unrolled") ==
        make_problem(Gesv{.type = Type::f32,
                          .n = 8,
                          .nrhs = 2,
                          .b = Layout::row_major(5),
                          .keep_factors = true,
                          .algorithm = Algorithm::unrolled}));
  CHECK(parse_problem("getrf c64 n=4 a=pointers:6 algorithm=registers") ==
        make_problem(
            Getrf{.type = Type::c64, .n = 4, .a = Layout::pointers(6), .algorithm = Algorithm::registers}));
  CHECK(parse_problem("getrs c128 n=6 nrhs=2 op=adjoint a=shared b=interleaved x=row-major") ==
        make_problem(Getrs{.type = Type::c128,
                           .n = 6,
                           .nrhs = 2,
                           .op = Op::adjoint,
                           .a = Layout::shared(),
                           .b = Layout::interleaved(),
                           .x = Layout::row_major()}));
}

TEST_CASE("each descriptor of the family names its own operation, and passes on every field") {
  const Layout rows = Layout::row_major();
  const std::pair<Descriptor, std::string> cases[] = {
      {Gesv{.n = 3, .pivoting = Pivoting::none, .rcond = true}, "gesv f64 n=3 rcond=true pivoting=none"},
      {Getrf{.n = 3, .pivoting = Pivoting::none, .rcond = true}, "getrf f64 n=3 rcond=true pivoting=none"},
      {Getrs{.n = 3, .pivoting = Pivoting::none}, "getrs f64 n=3 pivoting=none"},
      {Inverse{.n = 3, .a = rows, .rcond = true}, "inverse f64 n=3 a=row-major rcond=true"},
      {Getri{.n = 3, .a = Layout::shared(), .x = Layout{}}, "getri f64 n=3 a=shared x=column-major"},
      {Det{.type = Type::c64, .n = 3, .logarithm = true}, "det c64 n=3 logarithm=true"},
      {Potrf{.n = 3, .triangle = Triangle::upper}, "potrf f64 n=3 triangle=upper"},
      {Potrs{.n = 3, .nrhs = 2, .b = rows}, "potrs f64 n=3 nrhs=2 b=row-major"},
      {Posv{.n = 3, .x = rows, .keep_factors = true}, "posv f64 n=3 x=row-major keep_factors=true"},
      {Geqrf{.n = 3, .algorithm = Algorithm::block}, "geqrf f64 n=3 algorithm=block"},
      {Qr{.m = 2, .n = 3, .mode = QrMode::full, .r = rows}, "qr f64 n=3 m=2 mode=full r=row-major"},
      {Gels{.m = 5, .n = 3, .b = Layout::pointers(5)}, "gels f64 n=3 m=5 b=pointers"}};
  for (const auto& each : cases) {
    CHECK(to_text(make_problem(each.first)) == each.second);
    CHECK(parse_problem(each.second) == make_problem(each.first));
  }
}

TEST_CASE("the family refuses wide matrices, sizes past the limit, shared outputs and an rcond of nothing") {
  const std::pair<std::string, Texts> cases[] = {
      {"gels f64 m=2 n=3", {"m is 2 and n is 3", "as many rows"}},
      {"gels f64 m=0 n=1", {"m is 0 and n is 1", "as many rows"}},
      {"gels f64 m=513 n=3", {"m is 513", "512", "shoal::large"}},
      {"gels f64 m=5 n=3 a=column-major:4", {"leading dimension of a is 4", "at least 5"}},
      {"gels f64 m=5 n=3 x=column-major:3", {"leading dimension of x is 3", "at least 5"}},
      {"gels f64 m=200 n=3 algorithm=unrolled", {"algorithm=unrolled", "m is 200"}},
      {"gesv f64 n=3 equilibrate keep_factors", {"equilibrate", "keep_factors"}},
      {"gesv f64 n=3 nrhs=0 rcond", {"rcond", "nrhs=0"}},
      {"inverse f64 n=3 a=shared", {"x is shared"}},
      {"potrf f64 n=3 a=shared", {"a is shared"}},
      {"gels f64 n=3 a=shared keep_factors", {"a is shared"}}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    check_refused(each.second, [&] { parse_problem(each.first); });
  }
  for (const std::string name : {"inverse", "getri", "det", "potrf", "potrs", "posv", "geqrf", "gels"}) {
    CAPTURE(name);
    CHECK(parse_problem(name + " c128 n=512").n() == max_order);
    check_refused({"n is 513", "512"}, [&] { parse_problem(name + " c128 n=513"); });
    check_refused({"cramer", "only gesv"}, [&] { parse_problem(name + " f64 n=2 algorithm=cramer"); });
  }
}

TEST_CASE("the text form leaves out defaults, packed leading dimensions and an x that follows b") {
  CHECK(expanded("gesv f64 n=3 nrhs=1 a=column-major:3 keep_factors=false algorithm=automatic") ==
        Texts{"gesv f64 n=3"});
  CHECK(expanded("getrs f64 x=row-major b=row-major:2 nrhs=2 op=none n=3") ==
        Texts{"getrs f64 n=3 nrhs=2 b=row-major"});
  CHECK(expanded("gesv f64 n=3 b=row-major x=column-major") ==
        Texts{"gesv f64 n=3 b=row-major x=column-major"});
}

TEST_CASE("lists and ranges expand to every combination, the last word fastest") {
  CHECK(expanded("getrf f32,c64 n=2..3,12") == Texts{"getrf f32 n=2", "getrf f32 n=3", "getrf f32 n=12",
                                                     "getrf c64 n=2", "getrf c64 n=3", "getrf c64 n=12"});
  CHECK(expanded("gesv f64 n=5..5 b=pointers:7,interleaved") ==
        Texts{"gesv f64 n=5 b=pointers:7", "gesv f64 n=5 b=interleaved"});
  CHECK(parse_problems("getrs f64 n=2 nrhs=0..3 op=none,adjoint algorithm=unrolled,registers").size() == 16);
  check_refused({"'gesv f64 n=2,3'", "2 problems"}, [] { parse_problem("gesv f64 n=2,3"); });
}

TEST_CASE("an expansion may reach its limit, and is refused at the word that passes it") {
  const std::string half = "nrhs=1.." + std::to_string(max_expansion / 2);
  CHECK(parse_problems("gesv f64 n=1,2 " + half).size() == max_expansion);
  check_refused({"'" + half + ",7'", "limit"}, [&] { parse_problems("gesv f64 n=1,2 " + half + ",7"); });
  check_refused({"'n=1,2,3'", "limit"}, [&] { parse_problems("gesv f64 " + half + " n=1,2,3"); });
  check_refused({"limit"}, [] { parse_problems("gesv f64 n=0..9223372036854775807"); });
}

TEST_CASE("an error in the text names the word at fault and what would be right") {
  const std::pair<std::string, Texts> cases[] = {
      {" \t", {"empty", "gesv f64 n=3"}},
      {"Sysv f64 n=3", {"'Sysv'", "gesv, getrf, getrs"}},
      {"gesv", {"'gesv'", "a type and an order"}},
      {"gesv f32,F16 n=3", {"'F16'", "f32, f64, c64, c128"}},
      {"gesv n=3", {"'n=3'", "type"}},
      {"gesv f64 nrhs=2", {"no order", "n=3"}},
      {"gesv f64 n = 3", {"'n'", "no spaces"}},
      {"gesv f64 n=", {"'n='", "whole number"}},
      {"gesv f64 n=3x", {"'n=3x'", "whole number"}},
      {"gesv f64 n=2,,3", {"'n=2,,3'", "whole number"}},
      {"gesv f64 n=2..", {"'n=2..'", "whole number"}},
      {"gesv f64 n=99999999999999999999", {"'n=99999999999999999999'", "18 digits"}},
      {"gesv f64 n=-1", {"'n=-1'", "negative"}},
      {"gesv f64 n=1,8..2", {"'8..2'", "backwards"}},
      {"gesv f64 n=3 N=4", {"'N=4' repeats 'n=3'"}},
      {"gesv f64 n=3 batch=9", {"'batch=9'", "nrhs"}},
      {"gesv f64 n=3 op=transpose", {"gesv does not take 'op=transpose'"}},
      {"getrf f64 n=3 nrhs=2", {"getrf does not take 'nrhs=2'"}},
      {"getrs f64 n=3 keep_factors", {"getrs does not take 'keep_factors'"}},
      {"det f64 n=3 pivoting=none", {"det does not take 'pivoting=none'"}},
      {"posv f64 n=3 rcond", {"posv does not take 'rcond'"}},
      {"getrf f64 n=3 pivoting=full", {"'full'", "partial, none"}},
      {"getrs f64 n=3 op=T", {"'T'", "none, transpose, adjoint"}},
      {"gesv f64 n=3 a=banded", {"'banded'", "row-major"}},
      {"gesv f64 n=3 a=row-major:wide", {"'a=row-major:wide'", "whole number"}},
      {"gesv f64 n=3 mixed b=row-major:open", {"of b is open", "mixed"}},
      {"gesv f64 n=3 keep_factors=1", {"'1'", "false, true"}},
      {"gesv f64 n=3 algorithm=qr", {"'qr'", "automatic"}},
      {"gesv f64 n=2..4 a=column-major:3", {"leading dimension of a is 3", "at least 4"}}};
  for (const auto& each : cases) {
    CAPTURE(each.first);
    check_refused(each.second, [&] { parse_problems(each.first); });
  }
}

TEST_CASE("an architecture is sm_ and a number") {
  CHECK(Target::parse("sm_90").sm == 90);
  CHECK(Target::parse("SM_120").name() == "sm_120");
  for (const std::string word :
       {"", "90", "sm_", "sm90", "sm_9", "sm_-90", "sm_90a", "sm_1000", "compute_90"})
    check_refused({"'" + word + "'", "sm_80"}, [&] { Target::parse(word); });
}

TEST_CASE("a size outside its range is refused with its name and value") {
  check_refused({"n is -1", "negative"}, [] { make_problem(Gesv{.n = -1}); });
  check_refused({"n is -1", "negative"}, [] { make_problem(Getrf{.n = -1}); });
  check_refused({"nrhs is -2", "negative"}, [] { make_problem(Getrs{.n = 3, .nrhs = -2}); });
  CHECK(make_problem(Gesv{.n = max_order, .nrhs = max_count})[field::nrhs] == max_count);
  check_refused({"nrhs is 2147483648", "limit"}, [] { make_problem(Gesv{.n = 3, .nrhs = max_count + 1}); });
  // The second would pass for 3 if it were narrowed to an int.
  for (const std::int64_t n : {std::int64_t{max_order} + 1, (std::int64_t{1} << 32) + 3}) {
    check_refused({"n is " + std::to_string(n), ", " + std::to_string(max_order)},
                  [&] { make_problem(Getrs{.n = n}); });
  }
}

TEST_CASE("a leading dimension must hold a column, or in row-major a row") {
  using enum Layout::Kind;
  for (const Layout::Kind kind : {column_major, row_major, interleaved, pointers, shared}) {
    const std::int64_t least = kind == row_major ? 5 : 3;
    const auto with_b = [&](std::int64_t ld) {
      return make_problem(Getrs{.n = 3, .nrhs = 5, .b = with_ld(kind, ld), .x = Layout{}});
    };
    CHECK(with_b(least)[field::b] == with_ld(kind, {}));
    CHECK(with_b(max_count)[field::b].ld() == max_count);
    for (const std::int64_t ld : {least - 1, std::int64_t{0}, -least}) {
      check_refused({"leading dimension of b is " + std::to_string(ld), "at least " + std::to_string(least)},
                    [&] { with_b(ld); });
    }
    check_refused({"leading dimension of b", "limit"}, [&] { with_b(max_count + 1); });
    check_refused({"leading dimension of a is 2"},
                  [&] { make_problem(Gesv{.n = 3, .a = with_ld(kind, 2)}); });
  }
  check_refused({"leading dimension of x is 2"},
                [] { make_problem(Gesv{.n = 3, .x = Layout::pointers(2)}); });
}

TEST_CASE("a shared operand that would be written is named, even an x that only follows b") {
  check_refused({"a is shared"}, [] { make_problem(Getrf{.n = 3, .a = Layout::shared()}); });
  check_refused({"x is shared", "give x another layout"},
                [] { make_problem(Gesv{.n = 3, .b = Layout::shared()}); });
}

TEST_CASE("a forced algorithm takes orders up to its limit, and Cramer's rule no factors") {
  for (const Type type : all_types) {
    CHECK(order_limit(Algorithm::cramer, problem_of(Gesv{.type = type})) == 3);
    CHECK(order_limit(Algorithm::automatic, problem_of(Gesv{.type = type})) == max_order);
    for (const Algorithm algorithm : {Algorithm::cramer, Algorithm::unrolled, Algorithm::registers}) {
      const int limit = order_limit(algorithm, problem_of(Gesv{.type = type}));
      CHECK(make_problem(Gesv{.type = type, .n = limit, .algorithm = algorithm})[field::algorithm] ==
            algorithm);
      check_refused({"n is " + std::to_string(limit + 1), " " + std::to_string(limit)},
                    [&] { make_problem(Gesv{.type = type, .n = limit + 1, .algorithm = algorithm}); });
    }
  }
  for (const std::string text :
       {"gesv f64 n=2 keep_factors", "gesv f64 n=2 rcond", "gesv f64 n=2 pivoting=none"})
    check_refused({"cramer", "factors"}, [&] { parse_problem(text + " algorithm=cramer"); });
  for (const std::string text : {"getrf f64 n=2", "getrs f64 n=2"})
    check_refused({"cramer", "serves only gesv"}, [&] { parse_problem(text + " algorithm=cramer"); });
}

TEST_CASE("a value outside its enumeration is refused") {
  for (const int value : {-1, 99}) {
    const std::string is = " is " + std::to_string(value);
    check_refused({"type" + is, "f32"}, [&] { make_problem(Gesv{.type = static_cast<Type>(value)}); });
    check_refused({"op" + is, "adjoint"}, [&] { make_problem(Getrs{.op = static_cast<Op>(value)}); });
    check_refused({"algorithm" + is, "automatic"},
                  [&] { make_problem(Getrf{.algorithm = static_cast<Algorithm>(value)}); });
  }
}

TEST_CASE("an empty problem leaves no work, but a solve with no right-hand sides still keeps its factors") {
  for (const char* text :
       {"getrf f64 n=0", "gesv f64 n=0 keep_factors", "gesv f64 n=3 nrhs=0", "getrs f64 n=3 nrhs=0"})
    CHECK_FALSE(work_of(parse_problem(text)).has_value());
  CHECK(work_of(parse_problem("gesv c64 n=3 nrhs=0 a=row-major:4 keep_factors algorithm=registers")) ==
        parse_problem("getrf c64 n=3 a=row-major:4 algorithm=registers"));
  CHECK(work_of(parse_problem("gesv f64 n=3 nrhs=0 keep_factors rcond")) ==
        parse_problem("getrf f64 n=3 rcond"));
  CHECK(work_of(parse_problem("posv f64 n=3 nrhs=0 triangle=upper keep_factors")) ==
        parse_problem("potrf f64 n=3 triangle=upper"));
  CHECK(work_of(parse_problem("gels f64 m=5 n=3 nrhs=0 keep_factors")) == parse_problem("geqrf f64 m=5 n=3"));
}

}  // namespace
}  // namespace shoal::generator
