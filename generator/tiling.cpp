#include "tiling.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include <fmt/format.h>

#include "product_tiles.hpp"
#include "rounding.hpp"

namespace shoal::generator {
namespace {

// What a tiling follows from. Each is an upper bound.
struct Wish {
  int threads = 128;
  int rows = 1;     // of a thread's patch
  int columns = 1;  // of a thread's patch, in all of its systems if they share A
  int lanes = 16;   // along the rows
  int bytes = 0;    // of A and B, that a block has on their way at once
  bool keeps = true;
  bool weaves = false;
  bool tensor_cores = false;
};

// The fewest tiles that cover a size, evened out.
Axis cover(int size, int lanes, int patch) {
  const int tile = divide_up(size, divide_up(size, lanes * patch));
  Axis axis{.lanes = divide_up(tile, patch)};
  axis.patch = divide_up(tile, axis.lanes);
  // An odd patch would be loaded an element at a time.
  if (axis.patch > 4) axis.patch = std::min(patch, round_up(axis.patch, 2));
  return axis;
}

bool any_interleaved(const Product& product) {
  return std::ranges::any_of(std::array{&product.a, &product.b, &product.c}, [](const Shape* shape) {
    return shape->layout.kind() == Layout::Kind::interleaved;
  });
}

// For each term of the sums, of the operands that are not kept.
int bytes_of_a_term(const Product& product, const Tiling& tiling) {
  const auto of = [&](const Shape& shape, const Axis& axis, bool kept) {
    return kept ? 0 : axis.tile() * (is_shared(shape) ? 1 : tiling.systems.tile());
  };
  return product.bytes * std::max(1, of(product.a, tiling.rows, tiling.keeps_a) +
                                         of(product.b, tiling.columns, tiling.keeps_b));
}

Tiling spread(const Product& product, const Wish& wish) {
  // Enough systems to fill two sectors of an interleaved entry.
  const int least_systems = any_interleaved(product) && !is_shared(product.a) ? 64 / product.bytes : 1;
  const int lanes = wish.threads / least_systems;
  const int balanced = product.n == 1 ? lanes : 1 << std::bit_width(static_cast<unsigned>(lanes)) / 2;
  Tiling tiling;
  tiling.rows = cover(product.m, std::min(wish.lanes, balanced), wish.rows);
  tiling.columns = cover(product.n, lanes / tiling.rows.lanes, wish.columns);
  tiling.systems.lanes = wish.threads / (tiling.rows.lanes * tiling.columns.lanes);
  if (is_shared(product.a)) {
    tiling.systems.patch = wish.columns / tiling.columns.patch;
  } else if (is_shared(product.b)) {
    tiling.systems.patch = wish.rows / tiling.rows.patch;
  }
  tiling.weaves = wish.weaves;
  return tiling;
}

// In whole fragments: pairs of rows in eight lanes, and pairs of columns or systems in four.
Tiling spread_over_warps(const Product& product, const Wish& wish) {
  const auto in_warps = [](int size, int warps, int patch, int lanes) {
    const int pairs = divide_up(size, 2 * lanes);
    const int in_tile = divide_up(pairs, divide_up(pairs, warps * patch / 2));
    const int used = divide_up(in_tile, patch / 2);
    return Axis{.lanes = used * lanes, .patch = 2 * divide_up(in_tile, used)};
  };
  int warps = wish.threads / 32;
  Tiling tiling{.systems = {},
                .rows = in_warps(product.m, std::min(warps, wish.lanes / 8), wish.rows, 8),
                .columns = {},
                .tensor_cores = true};
  warps /= tiling.rows.lanes / 8;
  if (is_shared(product.a) && product.n < 32) {
    tiling.systems = {.lanes = 4 * warps, .patch = wish.columns};
  } else {
    tiling.columns = in_warps(product.n, warps, wish.columns, 4);
    tiling.systems.lanes = warps / (tiling.columns.lanes / 4);
  }
  return tiling;
}

Config configure(const Product& product, const Target& target, const Wish& wish) {
  Tiling tiling = wish.tensor_cores ? spread_over_warps(product, wish) : spread(product, wish);
  const int k = std::max(1, product.k);
  // Half of what a multiprocessor has, less room for the other operands.
  const int room = target.shared_bytes() * 3 / 10;
  const auto keeps = [&](const Shape& shape, const Axis& axis) {
    return wish.keeps && product.k > 0 && is_shared(shape) && axis.tile() * k * product.bytes <= room;
  };
  tiling.keeps_a = keeps(product.a, tiling.rows);
  tiling.keeps_b = keeps(product.b, tiling.columns);

  // Tiny systems leave a thread too few bytes to wait for, unless it has several.
  const auto sums = [&] { return tiling.systems.patch * tiling.rows.patch * tiling.columns.patch; };
  const auto c_bytes = [&] { return sums() * tiling.workers() * product.bytes; };
  while (!tiling.tensor_cores &&
         2 * std::max(c_bytes(), k * bytes_of_a_term(product, tiling)) <= wish.bytes &&
         sums() * product.bytes <= 64 && tiling.systems.patch < 8) {
    tiling.systems.patch *= 2;
  }
  // C's tile needs its room in any case.
  const int fits = std::max(wish.bytes, c_bytes()) / bytes_of_a_term(product, tiling);
  const int unit = tiling.tensor_cores ? 8 : 32 / product.bytes;
  tiling.depth =
      fits >= k ? k
                : std::min(k, round_up(divide_up(k, divide_up(k, std::max(unit, fits / unit * unit))), unit));

  Config config{.algorithm = Algorithm::tiled,
                .lanes = tiling.rows.lanes * tiling.columns.lanes,
                .threads = round_up(tiling.workers(), 32)};
  const int multiplies = sums() * (product.bytes == 16 ? 4 : 1);
  config.steps_per_loop =
      std::min(tiling.depth, std::clamp(static_cast<int>(std::bit_floor(512U / multiplies)), 4, 16));
  if (tiling.tensor_cores) config.steps_per_loop = product.bytes == 16 ? 8 : 16;
  const ProductTiles tiles = plan_product_tiles(product, tiling);
  tiling.weaves = tiles.weave > 0;
  const int registers = round_up(sums() * product.bytes / 4 * 3 / 2 + (product.bytes == 4 ? 32 : 48), 8);
  tiling.blocks =
      std::clamp(std::min(target.blocks_that_fit(tiles.bytes), 65536 / (registers * config.threads)), 1,
                 1024 / config.threads);
  config.tiling = tiling;
  return config;
}

bool fits(const Product& product, const Target& target, const Config& config) {
  return plan_product_tiles(product, config.tiling).bytes <= target.shared_bytes();
}

// How many products each entry of A takes part in, as far as a block can see.
bool reuses_a(const Product& product) { return product.n > 1 || is_shared(product.a); }

Wish wish_for_threads(const Product& product) {
  if (!reuses_a(product)) return {.lanes = 128, .bytes = 16 << 10};
  const int size = std::max(product.m, product.n);
  if (size <= 32) return {.rows = product.bytes == 16 ? 2 : 4, .columns = 4, .bytes = 32 << 10};
  const bool one_vector = product.n == 1;
  return {.threads = one_vector || size <= 64 ? 128 : 256,
          .rows = product.bytes == 16 ? 4 : 8,
          .columns = product.bytes == 4 ? 8 : 4,
          .lanes = is_shared(product.a) && product.m * product.k * product.bytes > 64 << 10 ? 8 : 16,
          .bytes = 32 << 10,
          .weaves = true};
}

std::optional<Wish> wish_for_tensor_cores(const Problem& problem, const Target& target) {
  const Product product(problem);
  const bool fills_fragments = product.m > 8 && product.k >= 8 && (product.n >= 8 || is_shared(product.a));
  if (real_bytes(problem.type) != 8 || !target.has_fp64_tensor_cores() || !fills_fragments ||
      any_interleaved(product))
    return {};
  return Wish{
      .rows = 4, .columns = product.bytes == 8 ? 8 : 4, .lanes = 16, .bytes = 32 << 10, .tensor_cores = true};
}

Wish usual_wish(const Problem& problem, const Target& target) {
  const Product product(problem);
  const std::optional<Wish> tensor_cores = wish_for_tensor_cores(problem, target);
  return tensor_cores && product.m > 24 ? *tensor_cores : wish_for_threads(product);
}

}  // namespace

int tiles_of(const Problem& problem, const Tiling& tiling) {
  const Product product(problem);
  return divide_up(product.m, tiling.rows.tile()) * divide_up(product.n, tiling.columns.tile());
}

Choice choose_tiling(const Problem& problem, const Target& target) {
  const Product product(problem);
  Wish wish = usual_wish(problem, target);
  Config config = configure(product, target, wish);
  while (!fits(product, target, config) && wish.threads > 32) {
    wish.threads /= 2;
    wish.bytes /= 2;
    config = configure(product, target, wish);
  }
  const Tiling& tiling = config.tiling;
  std::string reason = fmt::format(
      "A block sums {} x {} entries of {} systems, {} terms at a time, and each thread {} x {} entries of "
      "{}.",
      tiling.rows.tile(), tiling.columns.tile(), tiling.systems.tile(), tiling.depth, tiling.rows.patch,
      tiling.columns.patch, tiling.systems.patch);
  if (tiling.keeps_a || tiling.keeps_b) reason += " What the systems share stays in shared memory.";
  return {config, reason};
}

std::vector<Config> tiling_candidates(const Problem& problem, const Target& target) {
  const Product product(problem);
  std::vector<Config> found;
  const auto add = [&](const Wish& wish) {
    const Config config = configure(product, target, wish);
    if (fits(product, target, config)) found.push_back(config);
  };
  const Wish usual = usual_wish(problem, target);
  const auto vary = [&](Wish wish, auto Wish::*field, auto value) {
    wish.*field = value;
    add(wish);
  };
  for (const int threads : {64, 128, 256}) {
    Wish wish = usual;
    wish.threads = threads;
    wish.bytes = usual.bytes / usual.threads * threads;
    add(wish);
    vary(wish, &Wish::bytes, wish.bytes / 2);
    if (!reuses_a(product)) {
      vary(wish, &Wish::bytes, wish.bytes * 2);
      continue;
    }
    vary(wish, &Wish::rows, usual.rows / 2);
    vary(wish, &Wish::columns, usual.columns / 2);
    vary(wish, &Wish::lanes, usual.lanes == 8 || usual.tensor_cores ? 2 * usual.lanes : 8);
  }
  vary(usual, &Wish::keeps, false);
  vary(usual, &Wish::weaves, !usual.weaves);
  add(wish_for_threads(product));
  if (const auto tensor_cores = wish_for_tensor_cores(problem, target)) add(*tensor_cores);
  return found;
}

}  // namespace shoal::generator
