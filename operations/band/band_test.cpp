#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "any_call.hpp"
#include "band/storage.hpp"
#include "catalogue.hpp"
#include "depth.hpp"
#include "errors.hpp"
#include "lapack.hpp"
#include "plan/engine_access.hpp"
#include "problem/text.hpp"
#include "verify.hpp"

namespace shoal::test {
namespace {

namespace own = generator::band;
using BandShape = reference::band::Storage;

bool is_blocks(const Problem& problem) { return problem.has(own::count); }
bool is_tridiagonal_solve(const Problem& problem) { return &problem.operation() == &own::gtsv; }

Matrix vector_of(std::initializer_list<double> entries) {
  return applied(Op::transpose, Matrix::by_rows({entries}));
}

System as_band(const Problem& problem, System dense) {
  dense.a = BandShape(problem).from_dense(dense.a);
  return dense;
}

System toeplitz(const Problem& problem, double lower, double middle, double upper, Random& random) {
  Matrix a(3, problem.n());
  for (Index j = 0; j < problem.n(); ++j) {
    a(0, j) = upper;
    a(1, j) = middle;
    a(2, j) = lower;
  }
  return with_any_b(problem, "Toeplitz", a, random);
}

// With the b of a solution that is mostly in one place, where growth cannot hide in its norm.
System with_peak(const Problem& problem, System system, Index place) {
  system.b = system.b * 0x1p-20;
  const BandShape shape(problem);
  for (Index r = 0; r < shape.rows(); ++r) {
    if (const auto i = shape.row_of(r, place)) system.b(*i, 0) += system.a(r, place) * 0.7;
  }
  system.b = rounded(problem.type(), system.b);
  return system;
}

TEST_CASE("LAPACK's kinds of band matrix meet its ratios, and give its info") {
  const auto is_plain_band = [](const Problem& problem) {
    return !is_blocks(problem) && !problem[own::periodic] && problem.n() > 1;
  };
  for_each_kernel(kernels(is_plain_band), [](const Kernel& kernel, Random& random) {
    const own::Band band(kernel.problem);
    const auto kind = [&](Index k) {
      return as_band(kernel.problem, lapack_kind(kernel.problem, k, random, band.below, band.above));
    };
    verify_each(kernel, batch_of(lapack_kinds, kind), random);
  });
}

TEST_CASE("the cases that are worked by hand come out right") {
  const auto check = [](const char* text, const std::vector<System>& systems) {
    for_each_kernel(recipes_of({text}), [&](const Kernel& kernel, Random& random) {
      verify(kernel,
             batch_of(std::ssize(systems), [&](Index k) { return as_band(kernel.problem, systems[k]); }),
             random);
    });
  };
  const Matrix least = Matrix::by_rows({{2, 4}, {1, 3}});
  System tiny =
      exact_system("a tiny first pivot", Matrix::by_rows({{0x1p-60, 1}, {1, 1}}), vector_of({1, 1}));
  check("gtsv f64 n=2", {tiny, exact_system("order 2", least, vector_of({1, 2})),
                         exact_system("huge", least * 0x1p1000, vector_of({1, 2})),
                         exact_system("subnormal", least * 0x1p-1060, vector_of({1, 2})),
                         exact_system("proportional rows", Matrix::by_rows({{0.1, 0.7}, {0.1 * 3, 0.7 * 3}}),
                                      vector_of({1, 2}))
                             .with_info(2)});
  const Matrix x = vector_of({1, 2, 3});
  check("gtsv f64 n=3",
        {exact_system("zeros on the diagonal", Matrix::by_rows({{0, 3, 0}, {2, 0, 5}, {0, 1, 4}}), x),
         exact_system("a later zero", Matrix::by_rows({{1, 1, 0}, {1, 1, 3}, {0, 2, 1}}), x),
         exact_system("singular", Matrix::by_rows({{1, 2, 0}, {2, 4, 0}, {0, 0, 5}}), x).with_info(2)});
  check("gbsv f64 n=4 kl=2 ku=2",
        {exact_system("exchanges widen the band",
                      Matrix::by_rows({{0, 0, 2, 0}, {0, 1, 0, 3}, {4, 0, 0, 1}, {0, 5, 1, 0}}),
                      vector_of({1, 2, 3, 4}))});
}

TEST_CASE("a long system whose minors overflow is solved") {
  for_each_kernel(recipes_of({"gtsv f64 n=200"}), [](const Kernel& kernel, Random& random) {
    System system = toeplitz(kernel.problem, -1000, 2000, -1000, random);
    system.b = Matrix(200, 1);
    system.b(0, 0) = system.b(199, 0) = 1000;
    const Matrix x = verify(kernel, {system}, random).front()["x"];
    require(std::ranges::all_of(x.values(), [](Value entry) { return std::abs(entry - 1.0) < 1e-11; }),
            "x is not all ones");
  });
}

TEST_CASE("Toeplitz matrices near (1, 1, -1), on which pieces grow, meet the ratio") {
  const Recipes recipes =
      kernels([](const Problem& problem) { return is_tridiagonal_solve(problem) && problem.n() > 2; });
  for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
    const auto system = [&](Index k) {
      const auto near = [&](double entry) { return entry * (k < 4 ? 1 : 1 + random.real() / 16); };
      return with_peak(kernel.problem,
                       toeplitz(kernel.problem, near(1), near(k % 2 == 0 ? 1 : -1), near(-1), random),
                       random.below(kernel.problem.n()) / (k % 3 == 0 ? 1 : 8) * (k % 3 == 0 ? 1 : 8));
    };
    verify_each(kernel, batch_of(shares_an_operand(kernel.problem) ? 2 : slow() ? 2000 : 24, system), random);
  });
}

TEST_CASE(
    "a Laplacian with free ends is singular at its last column, at any scale, and one with a fixed end is "
    "not") {
  const auto is_open = [](const Problem& problem) {
    return is_tridiagonal_solve(problem) && !problem[own::periodic] && problem.n() > 1;
  };
  for_each_kernel(kernels(is_open), [](const Kernel& kernel, Random& random) {
    const Index n = kernel.problem.n();
    Batch batch;
    for (const double scale : {1.0, 49.0, 0.1, 3e9}) {
      System system = toeplitz(kernel.problem, -scale, 2 * scale, -scale, random);
      system.a(1, n - 1) /= 2;
      batch.push_back(system);
      system.a(1, 0) /= 2;
      batch.push_back(std::move(system).with_info(n));
    }
    verify_each(kernel, batch, random);
  });
}

TEST_CASE("matrices of small integers that LAPACK finds singular fail, at its column or at an earlier one") {
  for_each_kernel(recipes_of({"gtsv f64 n=200"}), [](const Kernel& kernel, Random& random) {
    Batch batch;
    while (batch.size() < 40) {
      Matrix a = random.integers(Type::f64, 3, 200);
      for (int zeros = 0; zeros < 12; ++zeros) a(random.below(3), random.below(200)) = 0;
      if (const std::int32_t info = lapack::gtsv_info(a))
        batch.push_back(with_any_b(kernel.problem, "integers", a, random).with_info(info));
    }
    const std::vector<Answer> answers = launch(kernel, batch, {.in_place = true});
    for (std::size_t k = 0; k < batch.size(); ++k)
      require(answers[k].info > 0 && answers[k].info <= batch[k].info,
              "system " + std::to_string(k) + " has the wrong info");
  });
}

// One in doubt would have the bits that a single thread gives it.
TEST_CASE("common systems are solved in pieces, and not again in order") {
  for_each_kernel(recipes_of({"gtsv f32 n=1000"}), [](const Kernel& kernel, Random& random) {
    const Problem& problem = kernel.problem;
    Batch batch{toeplitz(problem, -1, 2, -1, random), toeplitz(problem, 1, 1, -1, random),
                toeplitz(problem, 1, 4, 1, random), toeplitz(problem, -1e6, 2e6, -1e6, random)};
    // Its boundary conditions are rows of the identity.
    Matrix& bounded = batch.back().a;
    bounded(1, 0) = bounded(1, 999) = 1;
    bounded(0, 1) = bounded(2, 998) = 0;
    for (int k = 0; k < 12; ++k) batch.push_back(dense(problem, random));
    const Problem in_order = problem.with(field::algorithm, Algorithm::unrolled);
    const std::vector<Answer> slow_way = verify(
        {.problem = in_order, .plans = {detail::EngineAccess::plan(engine(), in_order)}}, batch, random);
    const std::vector<Answer> found = verify(kernel, batch, random);
    for (std::size_t k = 0; k < batch.size(); ++k)
      require(!same_bits(found[k], slow_way[k]), "system " + std::to_string(k) + " was in doubt");
  });
}

TEST_CASE("periodic systems of the least orders add the entries that fall on each other") {
  for_each_kernel(recipes_of({"gtsv f64 n=1,2 periodic"}), [](const Kernel& kernel, Random& random) {
    const Index n = kernel.problem.n();
    // The second is so small that it is eliminated in order.
    for (const double scale : {1.0, 0x1p-1040}) {
      System system = toeplitz(kernel.problem, scale, 4 * scale, 3 * scale, random);
      if (n == 2) system.a(1, 1) = 8 * scale;
      system.x = Matrix(n, 1, 1.0);
      system.b = Matrix(n, 1, 8 * scale);
      if (n == 2) system.b(1, 0) = 12 * scale;
      verify(kernel, {system}, random);
    }
  });
}

TEST_CASE("blocks that need exchanges between them are reported, and those that only look so are solved") {
  for_each_kernel(
      kernels([](const Problem& problem) { return is_blocks(problem) && problem[own::count] > 1; }),
      [](const Kernel& kernel, Random& random) {
        const Problem& problem = kernel.problem;
        const Index n = problem.n();
        // Scaling the first unknowns makes G large, but changes no rounding.
        System scaled = dense(problem, random);
        for (Index j = 0; j < n; ++j) scaled.a.scale_column(j, 0x1p-12);
        System unstable = dense(problem, random);
        for (Index j = 0; j < n; ++j) {
          for (Index i = 0; i < n; ++i) {
            unstable.a(n + i, j) *= 0x1p-18 / static_cast<double>(n);
            if (i == j) unstable.a(2 * n + i, j) = unstable.a(i, n + j) = 3;
          }
        }
        unstable.a = rounded(problem.type(), unstable.a);
        unstable.kind = "a tiny first block";
        verify_each(kernel, {scaled, std::move(unstable).with_info(1), dense(problem, random)}, random);
      });
}

// Factors on the device, and solves from what that left.
TEST_CASE("the factors of Gttrf and Gbtrf serve Gttrs and Gbtrs") {
  const auto factors_only = [](const Problem& problem) {
    return problem.has(own::factors) && !shares_a(problem);
  };
  for_each_kernel(
      spread(kernels(factors_only), by_depth({2, 8, 8, 64})), [](const Kernel& kernel, Random& random) {
        const Problem solve =
            generator::checked(kernel.problem.as(kernel.problem.has(own::kl) ? own::gbtrs : own::gttrs)
                                   .set(field::a, {})
                                   .set(field::algorithm, Algorithm::automatic));
        Batch batch = batch_of(3, [&](Index) { return dense(solve, random); });
        const std::vector<Answer> factored = verify(kernel, batch, random);
        for (std::size_t k = 0; k < batch.size(); ++k) batch[k].given = factored[k].outputs;
        const Kernel solver{.problem = solve, .plans = {detail::EngineAccess::plan(engine(), solve)}};
        verify(solver, batch, random);
        batch[0].given["pivots"](0, 0) = 0;
        require(holds_nan(launch(solver, batch, {}).front()["x"]), "an impossible pivot passed unnoticed");
      });
}

// A 3-D array with a layer of ghost cells, which must stay as they are.
struct Cells {
  static constexpr Index sizes[] = {9, 6, 5};
  static constexpr Index steps[] = {1, 11, 88};
  static constexpr Index origin = 100;
  static constexpr Index all = 88 * 7;
};

void check_axis(int axis, bool shared) {
  CAPTURE(axis);
  const int across = axis == 0 ? 1 : 0;
  const int outer = 3 - axis - across;
  const Index n = Cells::sizes[axis];
  const Index lines = Cells::sizes[across];
  const Index batch = Cells::sizes[outer];
  const Layout layout =
      axis == 0 ? Layout::column_major(Cells::steps[1]) : Layout::row_major(Cells::steps[axis]);
  const Plan plan = engine().plan(
      Gtsv{.n = n, .lines = lines, .a = shared ? Layout::shared() : layout, .b = layout, .masked = true});
  const auto cell = [&](Index k, Index i) {
    return Cells::origin + k / lines * Cells::steps[outer] + k % lines * Cells::steps[across] +
           i * Cells::steps[axis];
  };

  Random random("lines");
  const auto drawn = [&](double middle) {
    std::vector<double> values(Cells::all);
    std::ranges::generate(values, [&] { return middle + random.real(); });
    return values;
  };
  std::vector<double> dl = drawn(0);
  std::vector<double> d = drawn(4);
  const std::vector<double> du = drawn(0);
  const std::vector<double> b = drawn(0);
  const Index failing = shared ? -1 : lines + 2;
  const Index masked = 2 * lines + 1;
  if (!shared) d[cell(failing, 0)] = dl[cell(failing, 0)] = 0;
  std::vector<std::int32_t> wanted(batch * lines, 1);
  wanted[masked] = 0;

  Buffer<double> lower(engine(), dl);
  Buffer<double> middle(engine(), d);
  Buffer<double> upper(engine(), du);
  Buffer<double> u(engine(), b);
  Buffer<std::int32_t> mask(engine(), wanted);
  Buffer<std::int32_t> info(engine(), std::vector<std::int32_t>(batch * lines, -1));
  const auto field_of = [&](Buffer<double>& buffer) {
    return Operand(buffer.data() + Cells::origin, Cells::steps[outer]);
  };
  const auto diagonal = [&](Buffer<double>& buffer) {
    return shared ? Operand(buffer.data()) : field_of(buffer);
  };
  plan.run({.batch = batch,
            .b = field_of(u),
            .x = field_of(u),
            .info = info.data(),
            .mask = mask.data(),
            .dl = diagonal(lower),
            .d = diagonal(middle),
            .du = diagonal(upper)});

  std::vector<double> x = u.to_vector();
  const std::vector<std::int32_t> found = info.to_vector();
  for (Index k = 0; k < batch * lines; ++k) {
    CHECK(found[k] == (k == masked ? -1 : k == failing ? 1 : 0));
    if (found[k] != 0) continue;
    const auto entry = [&](const std::vector<double>& values, Index i) {
      return values[shared ? i : cell(k, i)];
    };
    double worst = 0;
    for (Index i = 0; i < n; ++i) {
      const double product = (i > 0 ? entry(dl, i - 1) * x[cell(k, i - 1)] : 0) +
                             entry(d, i) * x[cell(k, i)] + (i + 1 < n ? entry(du, i) * x[cell(k, i + 1)] : 0);
      worst = worse(worst, std::abs(product - b[cell(k, i)]));
    }
    CHECK(worst < 1e-14);
    for (Index i = 0; i < n; ++i) x[cell(k, i)] = b[cell(k, i)];
  }
  CHECK(x == b);
}

TEST_CASE("the lines along any axis of a 3-D array are solved in place, each with its own info and mask") {
  for (const int axis : {0, 1, 2}) check_axis(axis, false);
  check_axis(1, true);
}

TEST_CASE("a group shares out planes of lines") {
  const Problem problem = generator::parse_problem("gtsv f64 n=3 lines=5");
  const Plan plan = detail::EngineAccess::plan(the_engine(), problem);
  const Rig rig(2);
  Random random("planes");
  check_like_one_device(rig, plan, AnyCall(problem, 7, random), [&] { return random.pick(everywhere); });
}

TEST_SUITE("sanitize") {
  TEST_CASE("systems that span warps, segments or a workspace give right answers") {
    Recipes recipes = recipes_of({"gtsv f64 n=300,4200", "gbsv f64 n=70 kl=8 ku=8", "btsv f64 n=6 count=20"});
    if (slow()) {
      for (const Problem& problem :
           problems_of({"gtsv f64 n=300,1100 b=interleaved periodic=false,true", "gtsv f32 n=90 a=shared",
                        "gbsv c64 n=70 kl=2 ku=2 nrhs=5", "btsv f32 n=4 count=20"})) {
        for (const generator::Config& config : generator::candidates(problem, target()))
          recipes.push_back({problem, config});
      }
    }
    for_each_kernel(recipes, [](const Kernel& kernel, Random& random) {
      verify(kernel, any_batch(kernel, kernel.systems_per_block + 2, random), random);
    });
  }
}

TEST_CASE("a few kernels serve all long lengths") {
  for (const std::string form : {"gtsv f64", "gtsv f64 b=interleaved", "gbsv f64 kl=2 ku=2",
                                 "gbsv f32 kl=9 ku=9", "gttrf f64", "gttrs f64"}) {
    std::set<std::string> sources;
    for (Index n = 1025; n <= 65'536; n += n / 40) {
      const Problem problem = generator::parse_problem(form + " n=" + std::to_string(n));
      sources.insert(emit(problem, generator::choose(problem, target()).config).text);
    }
    CHECK_MESSAGE(sources.size() <= 12, form);
  }
}

TEST_CASE("every card has a kernel for every length") {
  for (const Problem& problem :
       problems_of({"gtsv f32,f64,c128 n=1,17,300,2048,4096,70000,262144 periodic=false,true "
                    "a=column-major,shared b=column-major,interleaved"})) {
    const generator::Target card{.sm = 75};
    CHECK_MESSAGE(emit(problem, generator::choose(problem, card).config).shared_bytes <= card.shared_bytes(),
                  to_text(problem));
  }
}

TEST_CASE("what is past a limit, or does not go together, is refused") {
  const auto refused = [](const char* text, const std::vector<std::string>& words) {
    check_refused(words, [&] { return engine().plan(text); });
  };
  refused("gbsv f64 n=50 kl=33", {"kl is 33", "0 to 32"});
  refused("gbtrs f64 n=50 ku=33", {"ku is 33", "0 to 32"});
  refused("btsv f64 n=2 count=262145", {"count is 262145", "262144"});
  refused("gtsv f64 n=4 lines=0", {"lines is 0"});
  refused("gtsv f64 n=4 lines=2 nrhs=2", {"lines is 2", "one right-hand side"});
  refused("gbsv f64 n=9 kl=2 ku=1 storage=lapack a=column-major:5",
          {"leading dimension of a is 5", "at least 6"});
  check_refused({"kl is -1"}, [] { return engine().plan(Gbsv{.n = 3, .kl = -1}); });
}

}  // namespace
}  // namespace shoal::test
