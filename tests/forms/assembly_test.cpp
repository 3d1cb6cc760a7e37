#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "all.hpp"
#include "device.hpp"
#include "errors.hpp"
#include "kernel.hpp"
#include "problem/text.hpp"
#include "scratch.hpp"

namespace shoal::test {
namespace {

struct Scale {
  double factor;
};

// Its macros have the names of a kernel's own constants and operands.
const std::string scaled_identity = R"(#define n 2
#define A(i, j) (i == j ? -cos(M_PI) : max(NAN, min(0.0F, INFINITY)))
struct Data { double factor; };
__device__ Element matrix(const Data& data, long long system, int i, int j) {
  return data.factor * (system + 1) * A(i, j);  // 100% of it, with no line end)"
                                    "\n} // \\";

Inverse inverse_of(const std::string& source) { return {.n = 2, .assembly = {source, sizeof(Scale)}}; }

std::vector<double> inverses(const Engine& engine, const Plan& plan, double factor) {
  Buffer<double> x(engine, 8);
  const Scale data{factor};
  plan.run({.batch = 2, .x = x.data(), .data = &data});
  return x.to_vector();
}

TEST_CASE("an assembly gets its scalars at launch, and is cached by its text") {
  const Scratch folder;
  const EngineOptions options{.device = device(), .cache_dir = folder.path()};
  const Engine first(options);
  const Plan plan = first.plan(inverse_of(scaled_identity));
  CHECK(inverses(first, plan, 1) == std::vector<double>{1, 0, 0, 1, 0.5, 0, 0, 0.5});
  CHECK(inverses(first, plan, 4) == std::vector<double>{0.25, 0, 0, 0.25, 0.125, 0, 0, 0.125});
  CHECK(first.plan(inverse_of(scaled_identity)).info().origin == Origin::memory);

  const Engine second(options);
  CHECK(second.plan(plan.info().problem).info().origin == Origin::disk);
  std::string changed = scaled_identity;
  changed.replace(changed.find("+ 1"), 3, "+ 4");
  const Plan other = second.plan(inverse_of(changed));
  CHECK(other.info().origin == Origin::compiler);
  CHECK(inverses(second, other, 1).front() == 0.25);
}

TEST_CASE("a mistake in an assembly gives the compiler's message, with the user's line number") {
  const std::string source =
      "struct Data { double factor; };\r\n\r\n"
      "Element matrix(const Data&, long long, int, int) { return misspelt; }\r\n";
  check_error(Error::Kind::compilation, {on_gpu() ? "assembly(3)" : "assembly:3:", "misspelt"},
              [&] { static_cast<void>(engine().plan(inverse_of(source))); });
}

TEST_CASE("a missing function, and a struct of another size, are named") {
  check_error(Error::Kind::compilation, {"must define Element rhs(", "data_bytes, which is 16"}, [] {
    static_cast<void>(engine().plan(Gesv{.n = 1, .assembly = {scaled_identity, 16, true}}));
  });
}

TEST_CASE("a call must give the assembly's data, and no a") {
  const Plan plan = engine().plan(inverse_of(scaled_identity));
  double x[8];
  const Scale data{1};
  const float small = 1;
  check_refused({"data is null"}, [&] { plan.run({.batch = 1, .x = x}); });
  check_refused({"data has 4 bytes", "is 8"}, [&] { plan.run({.batch = 1, .x = x, .data = &small}); });
  check_refused({"a is given", "assembly=..."},
                [&] { plan.run({.batch = 1, .a = x + 4, .x = x, .data = &data}); });
  check_refused({"data is given"}, [&] { engine().plan(Inverse{}).run({.data = &data}); });
  check_refused({"a group cannot split"},
                [&] { Group({.devices = {device()}}).run(plan, {.batch = 1, .x = x, .data = &data}); });
}

TEST_CASE("a bad assembly is refused before anything is compiled") {
  const auto check = [](const std::string& message, const Descriptor& descriptor) {
    check_refused({message}, [&] { generator::make_problem(descriptor); });
  };
  check("longer than the limit", inverse_of(std::string(generator::max_source_bytes + 1, ' ')));
  check("UTF-16", inverse_of({"s\0t\0", 4}));
  check("data_bytes is 0", Gesv{.assembly = {"x"}});
  check("data_bytes is 257", Gesv{.assembly = {"x", 257}});
  check("its source is empty", Gesv{.assembly = {.rhs = true}});
  check("cannot be shifted", Gesv{.shifted = true, .assembly = {"x", 1}});
  check("getrf has no right-hand sides", Getrf{.assembly = {"x", 1, true}});
  check("a has a layout", Gesv{.a = Layout::row_major(), .assembly = {"x", 1}});
  check("a is shared", Getrf{.a = Layout::shared(), .assembly = {"x", 1}});
  check("leading dimension of a is 2", Getrf{.n = 3, .a = Layout::row_major(2), .assembly = {"x", 1}});
  check("b has a layout", Gesv{.b = Layout::interleaved(), .assembly = {"x", 1, true}});
  check("x has a layout", Gesv{.x = Layout::interleaved(), .assembly = {"x", 1, false, true}});
  for (const char* word : {"%", "a%2", "%zz", "%-1"})
    check_refused({"hexadecimal"}, [&] { generator::UserSource::unescaped(word); });
}

TEST_CASE("any text survives the text form, as one word that a list, a comment or a quote cannot cut") {
  Random random("sources");
  for (int turn = 0; turn < 300; ++turn) {
    std::string source;
    for (Index left = random.between(1, 40); left > 0; --left)
      source += static_cast<char>(random.between(1, 255));
    const Layout layout = random.pick({Layout{}, Layout::row_major(7), Layout::column_major(3)});
    const Problem problem = generator::make_problem(Gesv{.n = 3,
                                                         .a = layout,
                                                         .b = layout,
                                                         .keep_factors = true,
                                                         .assembly = {source, 8, false, random.coin()}});
    const std::string text = to_text(problem);
    CAPTURE(text);
    CHECK(generator::parse_problem(text) == problem);
    CHECK(problem[field::assembly].escaped().find_first_of(" \t\r\n,#'") == std::string::npos);
  }
  CHECK(generator::UserSource("\xef\xbb\xbfx\r\ny\rz") == generator::UserSource("x\ny\nz"));
}

}  // namespace
}  // namespace shoal::test
