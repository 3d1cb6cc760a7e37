// What must hold of the generator's choices however they are tuned.
#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "block/blocking.hpp"
#include "emit/emit.hpp"
#include "problem/text.hpp"
#include "team/tiles.hpp"

namespace shoal::generator {
namespace {

using Kind = Layout::Kind;

constexpr Target target{.sm = 90};

std::vector<Problem> forms() {
  std::vector<Problem> all = parse_problems("getrf f32,f64,c64,c128 n=1");
  const std::string counts = " nrhs=1,2," + std::to_string(max_panel) + "," + std::to_string(max_panel + 1);
  for (const std::string text : {"gesv f32,f64,c64,c128 n=1 keep_factors=false,true",
                                 "getrs f32,f64,c64,c128 n=1 op=none,transpose,adjoint"}) {
    const std::vector<Problem> some = parse_problems(text + counts);
    all.insert(all.end(), some.begin(), some.end());
  }
  // The rest of the family takes the types in turn.
  for (const std::string text :
       {"inverse f32 n=1 rcond=false,true pivoting=partial,none", "getri f32 n=1", "det f32 n=1",
        "potrf f32 n=1 triangle=lower,upper", "potrs f32 n=1 nrhs=1,5",
        "posv f32 n=1 nrhs=1,4,5 keep_factors=false,true", "geqrf f32 n=1",
        "gels f32 n=1 nrhs=1,4,5 keep_factors=false,true",
        "gesv f32 n=1 nrhs=4,5 rcond pivoting=partial,none", "getrf f32 n=1 rcond pivoting=partial,none"}) {
    for (Problem problem : parse_problems(text)) {
      problem.type = static_cast<Type>(all.size() % 4);
      all.push_back(problem);
    }
  }
  return all;
}

// Every operation, type, order, class of count and layout of a. The layouts of b and x and the algorithm are
// drawn, and one problem in `sparseness` is kept.
void for_each_problem(unsigned sparseness, const std::function<void(const Problem&)>& body) {
  std::mt19937 random(sparseness);
  for (Problem problem : forms()) {
    for (problem.n = 1; problem.n <= max_order; problem.n += problem.n < 36 ? 1 : problem.n < 200 ? 11 : 52) {
      for (int a = 0; a < (problem.writes_factors() ? 4 : 5); ++a) {
        if (random() % sparseness != 0) continue;
        if (problem.has_m())
          problem.m = std::min<std::int64_t>(max_order, problem.n + random() % (1U << random() % 10));
        problem.a = with_ld(static_cast<Kind>(a), problem.rows() + random() % 2);
        if (problem.solves()) problem.b = with_ld(static_cast<Kind>(random() % 5), {});
        if (problem.solves() || problem.inverts()) problem.x = with_ld(static_cast<Kind>(random() % 4), {});
        problem.algorithm = static_cast<Algorithm>(random() % 5);
        if (problem.n > order_limit(problem.algorithm, problem)) problem.algorithm = Algorithm::automatic;
        INFO(to_text(problem));
        body(checked(problem));
      }
    }
  }
}

// The bytes from a tile's first entry to just past its last, which must be aligned and give each entry a
// place of its own.
std::pair<int, int> checked_range(const Tile& tile, int systems, int rows, int columns, int bytes) {
  REQUIRE(tile.offset % bytes == 0);
  std::pair<int, int> axes[] = {{tile.system, systems}, {tile.row, rows}, {tile.column, columns}};
  std::ranges::sort(axes);
  int extent = 1;
  for (const auto& axis : axes) {
    if (axis.second == 1) continue;
    REQUIRE(axis.first >= extent);
    extent += axis.first * (axis.second - 1);
  }
  return {tile.offset, tile.offset + extent * bytes};
}

void check_tiles(const Problem& problem, const Config& config) {
  const Tiles tiles = plan_tiles(problem, config);
  REQUIRE(tiles.bytes <= max_shared_bytes);
  const int n = static_cast<int>(problem.n);
  const int rows = static_cast<int>(problem.rows());
  const int bytes = element_bytes(problem.type);
  const int panel = panel_width(problem);
  std::vector<std::pair<int, int>> ranges;
  const auto add = [&](const std::optional<Tile>& tile, int columns, int size) {
    if (tile) ranges.push_back(checked_range(*tile, config.systems_per_block(), rows, columns, size));
  };
  const auto same = [](const auto& left, const auto& right) {
    return left && right && left->offset == right->offset;
  };
  if (!same(tiles.a, tiles.work)) add(tiles.a, n, bytes);
  const bool carries = tiles.taken && problem.solves() && !takes_sides_in_turn(problem);
  add(tiles.work, n + (carries ? panel : 0), bytes);
  add(tiles.taken, 1, 1);
  add(tiles.pivots, 1, sizeof(std::int32_t));
  add(tiles.b, panel, bytes);
  if (problem.x != usual_x(problem) || !same(tiles.x, problem.inverts() ? tiles.a : tiles.b))
    add(tiles.x, problem.inverts() ? n : panel, bytes);
  std::ranges::sort(ranges);
  int end = 0;
  for (const auto& range : ranges) {
    REQUIRE(range.first >= end);
    end = range.second;
  }
  REQUIRE(end <= tiles.bytes);
}

void check_blocking(const Problem& problem, const Config& config, const Target& card) {
  const Blocking& blocking = config.blocking;
  REQUIRE(plan_block_memory(problem, config).bytes <= card.shared_bytes());
  REQUIRE(config.lanes == config.threads);
  REQUIRE((blocking.strip == problem.n || blocking.strip % blocking.rank == 0));
  REQUIRE((!blocking.tensor_cores || card.has_fp64_tensor_cores()));
  if (!problem.factors_by_lu()) return;
  REQUIRE(blocking.strip > 0);
  REQUIRE(blocking.slots * (blocking.look_ahead ? 32 : config.threads) >= problem.n);
  REQUIRE((!blocking.look_ahead || config.threads > 32));
}

void check_config(const Problem& problem, const Config& config) {
  INFO(to_text(config));
  REQUIRE(config.algorithm != Algorithm::automatic);
  REQUIRE((problem.algorithm == Algorithm::automatic || config.algorithm == problem.algorithm));
  REQUIRE(problem.n <= order_limit(config.algorithm, problem));
  REQUIRE_FALSE((config.algorithm == Algorithm::cramer && problem.has_pivots()));
  REQUIRE((config.lanes == 1) ==
          (config.algorithm == Algorithm::cramer || config.algorithm == Algorithm::unrolled));
  REQUIRE(config.systems_per_block() >= 1);
  REQUIRE(config.systems_per_block() * config.lanes <= config.threads);
  REQUIRE((config.threads >= 32 && config.threads <= 1024 && config.threads % 32 == 0));
  if (config.algorithm == Algorithm::block) return check_blocking(problem, config, target);
  check_tiles(problem, config);
}

Source chosen_source(const Problem& problem) { return emit(problem, choose(problem, target).config); }

TEST_CASE("the choice honours a forced algorithm, in whole warps, with tiles that fit and do not overlap") {
  for_each_problem(1, [](const Problem& problem) { check_config(problem, choose(problem, target).config); });
}

TEST_CASE("the widest panel fits shared memory in every mix of layouts") {
  const std::string kinds = "column-major,row-major,interleaved,pointers";
  const std::string rest = " f32,f64,c128 n=1..32 algorithm=registers nrhs=" + std::to_string(max_panel) +
                           " a=" + kinds + " b=" + kinds + " x=" + kinds;
  for (const std::string& text : {"gesv" + rest + " keep_factors", "getrs" + rest}) {
    for (const Problem& problem : parse_problems(text)) {
      INFO(to_text(problem));
      REQUIRE(plan_tiles(problem, choose(problem, target).config).bytes <= max_shared_bytes);
    }
  }
}

TEST_CASE("every card gets a block kernel that fits it, at every order") {
  const std::string rest = " f32,f64,c128 algorithm=block n=1.." + std::to_string(max_order);
  for (const int sm : {75, 86, 90}) {
    for (const std::string& text :
         {"getrf" + rest, "gesv" + rest + " nrhs=4,5", "getrs" + rest + " nrhs=4,5"}) {
      for (const Problem& problem : parse_problems(text)) {
        INFO(to_text(problem), " for sm_", sm);
        check_blocking(problem, choose(problem, {.sm = sm}).config, {.sm = sm});
      }
    }
  }
}

TEST_CASE("every card gets a block kernel that fits it for the rest of the family too") {
  const std::string rest = " f32,f64,c128 algorithm=block n=1,33,64,100,128,200,511,512";
  for (const int sm : {75, 86, 90}) {
    for (const std::string& text :
         {"inverse" + rest + " rcond=false,true", "getri" + rest, "det" + rest, "getrf" + rest + " rcond",
          "gesv" + rest + " nrhs=4,5 rcond", "potrs" + rest + " nrhs=4,5", "posv" + rest + " nrhs=4,5",
          "geqrf" + rest, "gels" + rest + " m=512 nrhs=4,5"}) {
      for (const Problem& problem : parse_problems(text)) {
        INFO(to_text(problem), " for sm_", sm);
        // The notes of both a solve and an inverse do not fit beside the largest strip in 64 KiB.
        if (sm == 75 && problem.solves() && problem.rcond && problem.type == Type::c128 && problem.n > 500)
          continue;
        check_blocking(problem, choose(problem, {.sm = sm}).config, {.sm = sm});
      }
    }
  }
}

TEST_CASE("to order 32, a block is chosen only for the tensor cores, and never for an interleaved operand") {
  const auto algorithm = [](const char* text, int sm) {
    return choose(parse_problem(text), {.sm = sm}).config.algorithm;
  };
  CHECK(algorithm("gesv c128 n=24", 90) == Algorithm::block);
  CHECK(algorithm("gesv c128 n=24", 86) == Algorithm::registers);
  CHECK(algorithm("gesv c64 n=24", 90) == Algorithm::registers);
  CHECK(algorithm("gesv c128 n=24 b=interleaved", 90) == Algorithm::registers);
}

TEST_CASE("only packed matrices are prefetched, as the span of any other may not be the caller's") {
  const auto prefetched = [](const std::string& layout) {
    return chosen_source(parse_problem("getrf f64 n=64 a=" + layout)).text.find("prefetch") !=
           std::string::npos;
  };
  for (const char* layout : {"column-major", "row-major:64"}) CHECK(prefetched(layout));
  for (const char* layout : {"column-major:65", "interleaved", "pointers"}) CHECK_FALSE(prefetched(layout));
}

TEST_CASE("a card too small for a problem refuses it") {
  CHECK_THROWS_WITH(choose(parse_problem("gesv c128 n=512"), {.sm = 60}),
                    "'gesv c128 n=512' needs more shared memory than sm_60 has: use cuSOLVER");
}

TEST_CASE("only a block that cannot hold the matrix, nor work where it lies, needs a workspace") {
  for_each_problem(10, [](const Problem& problem) {
    const Config config = choose(problem, target).config;
    const bool works_in_a = problem.factors_by_lu() ? problem.writes_factors() : !problem.has_info();
    const bool homeless =
        config.algorithm == Algorithm::block && config.blocking.strip < problem.n && !works_in_a;
    const std::int64_t bytes = emit(problem, config).workspace_bytes;
    REQUIRE((homeless ? bytes >= matrix_bytes(problem) : bytes == 0));
  });
}

TEST_CASE("the candidates start with the choice, are distinct, and are all as sound as it") {
  for_each_problem(20, [](const Problem& problem) {
    const std::vector<Config> all = candidates(problem, target);
    REQUIRE(all.at(0) == choose(problem, target).config);
    for (const Config& config : all) {
      REQUIRE(std::ranges::count(all, config) == 1);
      check_config(problem, config);
    }
  });
}

TEST_CASE("teams that leave lanes spare are offered only where L is not kept") {
  const auto offered = [](const char* text) {
    return std::ranges::any_of(candidates(parse_problem(text), target), [](const Config& config) {
      return config.algorithm == Algorithm::registers && 32 % config.lanes != 0;
    });
  };
  CHECK(offered("gesv f32 n=27"));
  CHECK(offered("gesv f32 n=27 nrhs=2 a=row-major"));
  CHECK(!offered("gesv f32 n=27 keep_factors"));
  CHECK(!offered("gesv f32 n=27 nrhs=27"));
  CHECK(!offered("gesv f32 n=27 a=shared"));
  CHECK(!offered("getrf f32 n=27"));
  CHECK(!offered("getrs f32 n=27"));
}

TEST_CASE("a choice comes with its reason, and a source with its name and launch shape") {
  for_each_problem(20, [](const Problem& problem) {
    const Choice choice = choose(problem, target);
    const Source source = emit(problem, choice.config);
    REQUIRE(choice.reason.ends_with('.'));
    REQUIRE(source.text.find(" " + source.name + "(") != std::string::npos);
    REQUIRE(source.threads == choice.config.threads);
    const bool by_block = choice.config.algorithm == Algorithm::block;
    REQUIRE(source.shared_bytes == (by_block ? plan_block_memory(problem, choice.config).bytes
                                             : plan_tiles(problem, choice.config).bytes));
  });
  CHECK(chosen_source(parse_problem("gesv f64 n=3")).name == "shoal_gesv_f64_n3");
}

TEST_CASE("one source serves every large count of right-hand sides, and any batch") {
  for_each_problem(10, [](Problem problem) {
    const std::string text = chosen_source(problem).text;
    REQUIRE(text.find("batch") == std::string::npos);
    if (!has_many_rhs(problem)) return;
    for (const std::int64_t nrhs : {std::int64_t{1000}, max_count}) {
      problem.nrhs = nrhs;
      REQUIRE(chosen_source(checked(problem)).text == text);
    }
  });
}

// Kernels are found by their source, in memory and on disk.
TEST_CASE("problems that need different kernels never share a source") {
  std::vector<std::string> sources;
  for (const std::string text :
       {"gesv f32,c64 keep_factors=false,true", "getrs c64 op=none,transpose,adjoint"}) {
    for (const Problem& problem :
         parse_problems(text + " n=2,3 nrhs=1,2,100 a=column-major,column-major:7,row-major,interleaved"
                               " b=row-major,row-major:200,pointers,shared x=row-major,pointers"))
      sources.push_back(chosen_source(problem).text);
  }
  for (const std::string text :
       {"inverse c64 rcond=false,true pivoting=partial,none", "getri c64 pivoting=partial,none",
        "det c64 logarithm=false,true", "potrf c64 triangle=lower,upper", "potrs c64 triangle=lower,upper",
        "posv c64 triangle=lower,upper keep_factors=false,true", "geqrf c64 m=40,41",
        "gels c64 m=40,41 keep_factors=false,true", "gesv c64 rcond=false,true pivoting=partial,none",
        "getrf c64 rcond=false,true pivoting=partial,none", "getrs c64 pivoting=partial,none"}) {
    for (const Problem& problem : parse_problems(text + " n=3,12,40 a=column-major,row-major"))
      sources.push_back(chosen_source(problem).text);
  }
  std::ranges::sort(sources);
  const auto twin = std::ranges::adjacent_find(sources);
  CHECK_MESSAGE(twin == sources.end(), *twin);
}

}  // namespace
}  // namespace shoal::generator
