// What must hold of the generator's choices however they are tuned.
#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "block/in_block.hpp"
#include "block/memory.hpp"
#include "depth.hpp"
#include "emit/emit.hpp"
#include "lu/lu.hpp"
#include "problem/text.hpp"
#include "team/in_team.hpp"

namespace shoal::generator {
namespace {

using Kind = Layout::Kind;

constexpr Target target{.sm = 90};

std::unique_ptr<BlockNeeds> block_needs(const Problem& problem) {
  return dynamic_cast<const InBlock&>(*method_for(problem.operation(), Algorithm::block)).needs(problem);
}

std::unique_ptr<TeamNeeds> team_needs(const Problem& problem, const TeamConfig& config) {
  return dynamic_cast<const InTeam&>(*method_for(problem.operation(), config.algorithm)).needs(problem);
}

int shared_bytes_of(const Problem& problem, const Config& config) {
  if (const auto* team = std::get_if<TeamConfig>(&config))
    return plan_tiles(*team_needs(problem, *team), *team).bytes;
  return plan_block_memory(*block_needs(problem), std::get<BlockConfig>(config)).shared_bytes();
}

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
      all.push_back(problem.set(static_cast<Type>(all.size() % 4)));
    }
  }
  return all;
}

// Every operation, type, order, class of count and layout of a. The layouts of b and x and the algorithm are
// drawn, and one problem in `sparseness` is kept.
void for_each_problem(unsigned sparseness, const std::function<void(const Problem&)>& body) {
  std::mt19937 random(sparseness);
  for (Problem problem : forms()) {
    const int largest = problem.operation().limit.largest;
    const int layouts = signature_of(problem).find("a")->written ? 4 : 5;
    for (std::int64_t n = 1; n <= largest; n += n < 36 ? 1 : n < 200 ? 11 : 52) {
      problem.set(field::n, n);
      for (int a = 0; a < layouts; ++a) {
        if (random() % sparseness != 0) continue;
        if (problem.has(field::m))
          problem.set(field::m, std::min<std::int64_t>(largest, n + random() % (1U << random() % 10)));
        problem.set(field::a, with_ld(static_cast<Kind>(a), std::max(n, problem[field::m]) + random() % 2));
        if (problem.has(field::b)) problem.set(field::b, with_ld(static_cast<Kind>(random() % 5), {}));
        if (problem.has(field::x)) problem.set(field::x, with_ld(static_cast<Kind>(random() % 4), {}));
        const auto algorithm = static_cast<Algorithm>(random() % 5);
        problem.set(field::algorithm,
                    n <= order_limit(algorithm, problem) ? algorithm : Algorithm::automatic);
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

void check_tiles(const Problem& problem, const TeamConfig& config) {
  const auto team = team_needs(problem, config);
  REQUIRE_FALSE((config.algorithm == Algorithm::cramer && team->has_pivots));
  const Tiles tiles = plan_tiles(*team, config);
  REQUIRE(tiles.bytes <= max_shared_bytes);
  const int n = team->n;
  const int rows = team->rows;
  const int bytes = team->bytes();
  const int panel = team->rhs_width();
  std::vector<std::pair<int, int>> ranges;
  const auto add = [&](const std::optional<Tile>& tile, int columns, int size) {
    if (tile) ranges.push_back(checked_range(*tile, config.systems_per_block(), rows, columns, size));
  };
  const auto same = [](const auto& left, const auto& right) {
    return left && right && left->offset == right->offset;
  };
  if (!same(tiles.a, tiles.work)) add(tiles.a, n, bytes);
  const bool carries = tiles.marks && team->solves() && !team->takes_rhs_in_turn();
  add(tiles.work, n + (carries ? panel : 0), bytes);
  add(tiles.marks, 1, 1);
  add(tiles.pivots, 1, sizeof(std::int32_t));
  add(tiles.b, panel, bytes);
  if (team->x != (team->inverts() ? team->a : team->b) || !same(tiles.x, team->inverts() ? tiles.a : tiles.b))
    add(tiles.x, team->inverts() ? n : panel, bytes);
  std::ranges::sort(ranges);
  int end = 0;
  for (const auto& range : ranges) {
    REQUIRE(range.first >= end);
    end = range.second;
  }
  REQUIRE(end <= tiles.bytes);
}

void check_block(const Problem& problem, const Config& config, const Target& card) {
  const auto& block = std::get<BlockConfig>(config);
  REQUIRE(shared_bytes_of(problem, config) <= card.shared_bytes());
  REQUIRE((block.strip == problem.n() || block.strip % block.panel_width == 0));
  REQUIRE((!block.tensor_cores || card.has_fp64_tensor_cores()));
  if (block_needs(problem)->residence != Residence::strips) return;
  REQUIRE(block.strip > 0);
  REQUIRE(block.slots * (block.look_ahead ? 32 : block.threads) >= problem.n());
  REQUIRE((!block.look_ahead || block.threads > 32));
}

void check_config(const Problem& problem, const Config& config) {
  INFO(to_text(config));
  const Mapping mapping = mapping_of(config);
  const Algorithm asked = problem[field::algorithm];
  REQUIRE(mapping.algorithm != Algorithm::automatic);
  REQUIRE((asked == Algorithm::automatic || mapping.algorithm == asked));
  REQUIRE(problem.n() <= order_limit(mapping.algorithm, problem));
  REQUIRE((mapping.lanes == 1) ==
          (mapping.algorithm == Algorithm::cramer || mapping.algorithm == Algorithm::unrolled));
  REQUIRE(mapping.systems >= 1);
  REQUIRE(mapping.systems * mapping.lanes <= mapping.threads);
  REQUIRE((mapping.threads >= 32 && mapping.threads <= 1024 && mapping.threads % 32 == 0));
  if (mapping.algorithm == Algorithm::block) return check_block(problem, config, target);
  if (const auto* team = std::get_if<TeamConfig>(&config)) return check_tiles(problem, *team);
  REQUIRE(emit(problem, config).shared_bytes <= target.shared_bytes());
}

Source chosen_source(const Problem& problem) { return emit(problem, choose(problem, target).config); }

TEST_CASE("the choice honours a forced algorithm, in whole warps, with tiles that fit and do not overlap") {
  for_each_problem(test::slow() ? 1 : 4,
                   [](const Problem& problem) { check_config(problem, choose(problem, target).config); });
}

TEST_CASE("the widest panel fits shared memory in every mix of layouts") {
  const std::string kinds = "column-major,row-major,interleaved,pointers";
  const std::string rest = " f32,f64,c128 n=1..32 algorithm=registers nrhs=" + std::to_string(max_panel) +
                           " a=" + kinds + " b=" + kinds + " x=" + kinds;
  for (const std::string& text : {"gesv" + rest + " keep_factors", "getrs" + rest}) {
    for (const Problem& problem : parse_problems(text)) {
      INFO(to_text(problem));
      REQUIRE(shared_bytes_of(problem, choose(problem, target).config) <= max_shared_bytes);
    }
  }
}

TEST_CASE("every card gets a block kernel that fits it, at every order") {
  const std::string rest = " f32,f64,c128 algorithm=block n=1..512";
  for (const int sm : {75, 86, 90}) {
    for (const std::string& text :
         {"getrf" + rest, "gesv" + rest + " nrhs=4,5", "getrs" + rest + " nrhs=4,5"}) {
      for (const Problem& problem : parse_problems(text)) {
        if (!test::slow() && problem.n() % 7 != sm % 7 && problem.n() < 511) continue;
        INFO(to_text(problem), " for sm_", sm);
        check_block(problem, choose(problem, {.sm = sm}).config, {.sm = sm});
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
          "geqrf" + rest, "qr" + rest + " m=2,512 mode=full", "gels" + rest + " m=512 nrhs=4,5"}) {
      for (const Problem& problem : parse_problems(text)) {
        INFO(to_text(problem), " for sm_", sm);
        // The notes of both a solve and an inverse do not fit beside the largest strip in 64 KiB.
        if (sm == 75 && problem.has(field::b) && problem[lu::rcond] && problem.type() == Type::c128 &&
            problem.n() > 500)
          continue;
        check_block(problem, choose(problem, {.sm = sm}).config, {.sm = sm});
      }
    }
  }
}

TEST_CASE("to order 32, a block is chosen only for the tensor cores, and never for an interleaved operand") {
  const auto algorithm = [](const char* text, int sm) {
    return mapping_of(choose(parse_problem(text), {.sm = sm}).config).algorithm;
  };
  CHECK(algorithm("getrf c128 n=24", 90) == Algorithm::block);
  CHECK(algorithm("getrf c128 n=24", 86) == Algorithm::registers);
  CHECK(algorithm("gesv c64 n=24", 90) == Algorithm::registers);
  CHECK(algorithm("getrf c128 n=24 a=interleaved", 90) == Algorithm::registers);
}

TEST_CASE("a card with little FP64 gets the team that issues the least of it") {
  const auto team = [](const char* text, int sm) {
    return std::get<TeamConfig>(choose(parse_problem(text), {.sm = sm}).config);
  };
  CHECK(team("gesv f64 n=16", 89).lanes < team("gesv f64 n=16", 90).lanes);
  CHECK(team("gesv f64 n=16", 89).retires);
  CHECK(team("gesv f32 n=16", 89) == team("gesv f32 n=16", 90));
}

TEST_CASE("every card since Ampere has its shared memory, even one that is not known") {
  CHECK(Target{.sm = 88}.shared_bytes() == 99 << 10);
  CHECK(Target{.sm = 101}.shared_bytes() == 227 << 10);
  CHECK(Target{.sm = 107}.shared_bytes() == 227 << 10);
  CHECK(Target{.sm = 130}.shared_bytes() == 99 << 10);
}

TEST_CASE("only packed matrices are prefetched, as the span of any other may not be the caller's") {
  const auto prefetched = [](const std::string& layout) {
    return chosen_source(parse_problem("getrf f32 n=64 a=" + layout)).text.find("prefetch") !=
           std::string::npos;
  };
  for (const char* layout : {"column-major", "row-major:64"}) CHECK(prefetched(layout));
  for (const char* layout : {"column-major:65", "interleaved", "pointers"}) CHECK_FALSE(prefetched(layout));
}

TEST_CASE("a card too small for a problem refuses it") {
  CHECK_THROWS_WITH(
      choose(parse_problem("gesv c128 n=512"), {.sm = 60}),
      "'gesv c128 n=512' needs more shared memory than sm_60 has: use cuSOLVER, through shoal::large");
}

TEST_CASE("only a block that cannot hold the matrix, nor work where it lies, needs a workspace") {
  for_each_problem(10, [](const Problem& problem) {
    const Config config = choose(problem, target).config;
    const auto needs = block_needs(problem);
    const bool works_in_a =
        needs->residence == Residence::strips ? needs->writes_factors() : !needs->has_info();
    const auto* block = std::get_if<BlockConfig>(&config);
    const bool homeless = block != nullptr && block->strip < problem.n() && !works_in_a;
    const std::int64_t bytes = emit(problem, config).workspace_bytes;
    // The LU behind it may be such a block, though never at a small order.
    if (mapping_of(config).algorithm == Algorithm::huard && problem.n() > 32) return;
    REQUIRE((homeless ? bytes >= needs->matrix_bytes() / (needs->hermitian ? 2 : 1) : bytes == 0));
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
      const Mapping mapping = mapping_of(config);
      return mapping.algorithm == Algorithm::registers && 32 % mapping.lanes != 0;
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
    REQUIRE(source.threads == mapping_of(choice.config).threads);
    if (std::holds_alternative<OwnConfig>(choice.config)) return;
    REQUIRE(source.shared_bytes == shared_bytes_of(problem, choice.config));
  });
  CHECK(chosen_source(parse_problem("gesv f64 n=3")).name == "shoal_gesv_f64_n3");
  CHECK(chosen_source(parse_problem("gels f32 m=5 n=3")).name == "shoal_gels_f32_n3_m5");
  CHECK(chosen_source(parse_problem("gemm c64 m=2 n=3 k=4")).name == "shoal_gemm_c64_n3_m2_k4");
}

TEST_CASE("one source serves every large count of right-hand sides, and any batch") {
  for_each_problem(10, [](const Problem& problem) {
    const std::string text = chosen_source(problem).text;
    REQUIRE(text.find("batch") == std::string::npos);
    if (!has_many_rhs(problem)) return;
    for (const std::int64_t nrhs : {std::int64_t{1000}, max_count}) {
      REQUIRE(chosen_source(checked(problem.with(field::nrhs, nrhs))).text == text);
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
        "qr c64 m=41,42 mode=thin,full,r", "gels c64 m=40,41 keep_factors=false,true",
        "gesv c64 rcond=false,true pivoting=partial,none", "getrf c64 rcond=false,true pivoting=partial,none",
        "getrs c64 pivoting=partial,none"}) {
    for (const Problem& problem : parse_problems(text + " n=3,12,40 a=column-major,row-major"))
      sources.push_back(chosen_source(problem).text);
  }
  std::ranges::sort(sources);
  const auto twin = std::ranges::adjacent_find(sources);
  CHECK_MESSAGE(twin == sources.end(), *twin);
}

}  // namespace
}  // namespace shoal::generator
