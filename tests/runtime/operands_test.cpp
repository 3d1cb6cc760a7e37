// What a plan says of its operands.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fmt/ranges.h>

#include "base/arguments.cuh"
#include "device.hpp"
#include "errors.hpp"
#include "problem/signature.hpp"
#include "problem/text.hpp"

namespace shoal::test {
namespace {

using Lines = std::vector<std::string>;

Lines operands_of(const Plan& plan) {
  constexpr const char* types[] = {"f32", "f64", "c64", "c128", "i32"};
  Lines lines;
  for (const OperandInfo& operand : plan.operands()) {
    const auto* field = std::ranges::find(operand_fields, operand.name, &OperandField::name);
    REQUIRE(field != std::end(operand_fields));
    CHECK((field->member == operand.member));
    lines.push_back(
        fmt::format("{} {} {}x{} {}{} {}{}{}", operand.name, types[static_cast<int>(operand.type)],
                    operand.rows, operand.columns, generator::name(operand.layout.kind()),
                    operand.layout.ld() ? fmt::format(":{}", *operand.layout.ld()) : "",
                    operand.read ? "r" : "", operand.written ? "w" : "", operand.optional ? "?" : ""));
  }
  return lines;
}

void check_operands(const Plan& plan, const Lines& expected) {
  const Lines found = operands_of(plan);
  CHECK(fmt::to_string(fmt::join(found, "; ")) == fmt::to_string(fmt::join(expected, "; ")));
}

// All but two are empty, and so need no compiler.
TEST_CASE("a plan lists its operands with their types, shapes, layouts and uses") {
  const Engine engine({.device = device()});
  check_operands(engine.plan("gesv f64 n=2 keep_factors"),
                 {"a f64 2x2 column-major rw", "pivots i32 2x1 column-major w", "b f64 2x1 column-major r",
                  "x f64 2x1 column-major w"});
  check_operands(
      engine.plan("getrs c64 n=3 nrhs=0 a=shared:4 b=pointers"),
      {"a c64 3x3 shared:4 r", "pivots i32 3x1 shared r", "b c64 3x0 pointers r", "x c64 3x0 pointers w"});
  check_operands(engine.plan("gels f32 m=5 n=0 nrhs=2 keep_factors x=row-major:7"),
                 {"a f32 5x0 column-major rw", "tau f32 0x1 column-major w", "b f32 5x2 column-major r",
                  "x f32 5x2 row-major:7 w"});
  check_operands(engine.plan("gemm c128 m=0 n=3 k=4 op_b=adjoint c=interleaved"),
                 {"a c128 0x4 column-major r", "b c128 3x4 column-major r", "c c128 0x3 interleaved rw"});
  check_operands(
      engine.plan("det c128 n=0 logarithm"),
      {"a c128 0x0 column-major r", "sign c128 1x1 column-major w", "logarithm f64 1x1 column-major w"});
  const Plan shifted = engine.plan("posv c64 n=2 nrhs=0 shifted masked");
  CHECK(shifted.info().type == Type::c64);
  check_operands(shifted, {"a c64 2x2 column-major r", "b c64 2x0 column-major r",
                           "x c64 2x0 column-major rw", "alphas f32 1x1 column-major r?",
                           "betas f32 1x1 column-major r?", "mask i32 1x1 column-major r"});
}

TEST_CASE("a mixed plan's operands have the sizes of its largest system, without a kernel's padding") {
  const Plan plan = Engine({.device = device()}).plan(Gesv{.nrhs = 0}, {.orders = std::vector{2, 33, 0}});
  check_operands(plan,
                 {"a f64 33x33 column-major r", "b f64 33x0 column-major r", "x f64 33x0 column-major w"});
}

TEST_CASE("one plan serves any leading dimension that its layout leaves open, and checks each") {
  const Engine engine({.device = device()});
  const Plan plan = engine.plan("gesv f64 n=2 a=column-major:open");
  const Buffer a(engine, std::vector<double>{2, 0, 0, 4, 8, 1, 16, 0});
  const Buffer b(engine, std::vector<double>{10, 8});
  Buffer<double> x(engine, 2);
  const auto solved = [&](const Operand& matrix, const Operand& sides) {
    plan.run({.batch = 1, .a = matrix, .b = sides, .x = x.data()});
    return x.to_vector();
  };
  CHECK(solved(a.data(), b.data()) == std::vector<double>{5, 2});
  CHECK(solved({a.data(), {}, 3}, b.data()) == std::vector<double>{3, 1});
  CHECK(solved({a.data(), {}, 4}, b.data()) == std::vector<double>{-27, 8});
  check_refused({"leading dimension of a is 1", "at least 2"}, [&] { solved({a.data(), {}, 1}, b.data()); });
  check_refused({"b has a leading dimension", "not open"}, [&] { solved(a.data(), {b.data(), {}, 2}); });
}

// With every combination of the operation's flags.
std::vector<generator::Problem> forms_of(const generator::Operation& operation) {
  std::vector<generator::Problem> all{{operation, Type::c64, 2}};
  for (const generator::Key& key : operation.fields.keys) {
    if (key.field->kind != generator::Field::Kind::flag) continue;
    for (generator::Problem problem : std::vector(all)) {
      problem.set_value(*key.field, std::int64_t{1});
      all.push_back(problem);
    }
  }
  return all;
}

TEST_CASE("every operand of every operation has a row in operand_fields, and every row is in use") {
  std::set<std::string_view> taken;
  for (const generator::Operation* operation : generator::all_operations()) {
    for (const generator::Problem& problem : forms_of(*operation)) {
      const generator::Signature signature = generator::signature_of(problem);
      REQUIRE_MESSAGE(signature.operands.size() <= device::max_operands, generator::to_text(problem));
      for (const generator::Shape& shape : signature.operands) taken.insert(shape.name);
    }
  }
  std::multiset<std::string_view> rows;
  for (const OperandField& field : operand_fields) {
    rows.insert(field.name);
    CHECK(std::ranges::count(operand_fields, field.member, &OperandField::member) == 1);
  }
  CHECK(fmt::to_string(fmt::join(rows, " ")) == fmt::to_string(fmt::join(taken, " ")));
}

}  // namespace
}  // namespace shoal::test
