// The thresholds here come from timing the candidates on an H100 (`shoal_bench --candidates`).
#include "product/tiling.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "product/tiles.hpp"
#include "rounding.hpp"

namespace shoal::generator::product {
namespace {

// What a tiling follows from. Each is an upper bound.
struct Wish {
  int threads = 128;
  int rows = 1;     // of a thread's patch
  int columns = 1;  // of a thread's patch, in all of its systems if they share A
  int lanes = 16;   // along the rows
  int bytes = 0;    // of A and B, that a block has on their way at once
  int keepers = 6;  // how many of a kept tile must fit a multiprocessor
  int stages = 1;
  bool spares_l1 = true;  // no candidate varies it alone: the two would be one kernel, with one setting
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

int sums(const Tiling& tiling) { return tiling.systems.patch * tiling.rows.patch * tiling.columns.patch; }

int bytes_of_c(const Product& product, const Tiling& tiling) {
  return sums(tiling) * tiling.workers() * product.bytes;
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

// Tiny systems leave a thread too few bytes to wait for, unless it has several.
void give_threads_more_systems(const Product& product, const Wish& wish, Tiling& tiling) {
  while (tiling.systems.patch < 8 && sums(tiling) * product.bytes <= 64 &&
         2 * std::max(bytes_of_c(product, tiling), product.k * bytes_of_a_term(product, tiling)) <=
             wish.bytes) {
    tiling.systems.patch *= 2;
  }
}

// In whole sectors, or whole fragments.
int depth_for(const Product& product, const Wish& wish, const Tiling& tiling) {
  if (product.k == 0) return 1;
  // C's tile needs its room in any case.
  const int fits = std::max(wish.bytes, bytes_of_c(product, tiling)) / bytes_of_a_term(product, tiling);
  if (fits >= product.k && wish.stages == 1) return product.k;
  const int unit = tiling.tensor_cores ? 8 : 32 / product.bytes;
  const int pieces =
      divide_up(product.k, std::max(unit, std::min(fits, product.k) / wish.stages / unit * unit));
  return std::min(product.k, round_up(divide_up(product.k, pieces), unit));
}

// About as many registers as the compiler can make use of.
int registers_for(const Product& product, const Tiling& tiling) {
  const int words = sums(tiling) * (tiling.tensor_cores ? 2 * product.parts : product.bytes / 4);
  const bool narrow = tiling.tensor_cores ? product.parts == 1 : product.bytes == 4;
  return round_up(words * 3 / 2 + (narrow ? 32 : tiling.tensor_cores ? 64 : 48), 8);
}

Tiling configure(const Product& product, const Target& target, const Wish& wish) {
  Tiling tiling = wish.tensor_cores ? spread_over_warps(product, wish) : spread(product, wish);
  // What is small beside a turn's other operands is as quick to load again, and the blocks then need no loop.
  const auto keeps = [&](const Shape& shape, const Axis& own, const Axis& other) {
    return is_shared(shape) && product.k > 0 && tiling.systems.tile() * other.tile() < 2 * own.tile() &&
           own.tile() * product.k * product.bytes <= target.shared_bytes() / wish.keepers;
  };
  tiling.keeps_a = keeps(product.a, tiling.rows, tiling.columns);
  tiling.keeps_b = keeps(product.b, tiling.columns, tiling.rows);
  if (!tiling.tensor_cores) give_threads_more_systems(product, wish, tiling);
  tiling.depth = depth_for(product, wish, tiling);
  tiling.stages = tiling.depth < product.k ? wish.stages : 1;
  tiling.spares_l1 = wish.spares_l1;

  const int threads = tiling.threads();
  const int by_memory = target.blocks_that_fit(plan_product_tiles(product, tiling).bytes);
  tiling.blocks =
      std::clamp(std::min(by_memory, 65536 / (registers_for(product, tiling) * threads)), 1, 1024 / threads);
  // Some hundreds of multiply-adds share a loop's instructions.
  const auto steps = static_cast<int>(std::bit_floor(512U / (sums(tiling) * product.parts * product.parts)));
  tiling.steps_per_loop =
      tiling.tensor_cores ? 16 / product.parts : std::min(tiling.depth, std::clamp(steps, 4, 16));
  return tiling;
}

bool fits(const Product& product, const Target& target, const Tiling& tiling) {
  return plan_product_tiles(product, tiling).bytes <= target.shared_bytes();
}

// How many products each entry of A takes part in, as far as a block can see.
bool reuses_a(const Product& product) { return product.n > 1 || is_shared(product.a); }

Wish wish_for_threads(const Product& product) {
  if (!reuses_a(product)) {
    // Rows of op(A) that lie along memory are read in pieces, which should be some lines long.
    const bool by_rows = (product.a.layout.kind() == Layout::Kind::row_major) == (product.op_a == Op::none);
    return {.lanes = 128, .bytes = (by_rows && product.m > 32 ? 34 : 17) << 10};
  }
  const int size = std::max(product.m, product.n);
  if (size <= 32) return {.rows = product.bytes == 16 ? 2 : 4, .columns = 4, .bytes = 32 << 10};
  const bool large = size > 64;
  return {.threads = large && product.n > 1 ? 256 : 128,
          .rows = product.bytes == 16 || !large ? 4 : 8,
          .columns = product.bytes == 4 ? 8 : 4,
          .lanes = large && is_shared(product.a) ? 8 : 16,
          .bytes = 32 << 10,
          .stages = is_shared(product.a) ? 2 : 1,
          .spares_l1 = false};
}

std::optional<Wish> wish_for_tensor_cores(const Product& product, const Target& target) {
  const bool fills_fragments = product.m > 8 && product.k >= 8 && (product.n >= 8 || is_shared(product.a));
  const bool gains =
      product.bytes / product.parts == 8 ? target.has_fp64_tensor_cores() : target.has_full_fp64_rate();
  if (!gains || !fills_fragments || any_interleaved(product)) return {};
  const bool deep = product.k > 32;
  // Separate f64 matrices are bound by memory for longer, and there one stage of twice the depth is faster.
  const bool f64 = product.bytes == 8 && product.parts == 1;
  const bool overlaps = is_shared(product.a) ? deep : product.k > 64 && !f64;
  return Wish{.rows = 4,
              .columns = 8 / product.parts,
              .bytes = product.bytes / product.parts * (deep ? 4 : 8) << 10,
              .stages = overlaps ? 2 : 1,
              .spares_l1 = false,
              .tensor_cores = true};
}

// The most rows with which threads of their own keep up with the tensor cores.
int last_size_before_tensor_cores(const Product& product) {
  if (is_shared(product.a)) return product.bytes / product.parts == 8 ? 24 : 32;
  return product.bytes == 4 ? 48 : 32;
}

Wish usual_wish(const Product& product, const Target& target) {
  const std::optional<Wish> tensor_cores = wish_for_tensor_cores(product, target);
  return tensor_cores && product.m > last_size_before_tensor_cores(product) ? *tensor_cores
                                                                            : wish_for_threads(product);
}

}  // namespace

Tiling choose_tiling(const Product& product, const Target& target) {
  Wish wish = usual_wish(product, target);
  Tiling tiling = configure(product, target, wish);
  while (!fits(product, target, tiling) && wish.threads > 32) {
    wish.threads /= 2;
    wish.bytes /= 2;
    tiling = configure(product, target, wish);
  }
  return tiling;
}

std::vector<Tiling> tiling_candidates(const Product& product, const Target& target) {
  std::vector<Tiling> found;
  const auto add = [&](const Wish& wish) {
    const Tiling tiling = configure(product, target, wish);
    if (fits(product, target, tiling)) found.push_back(tiling);
  };
  const Wish usual = usual_wish(product, target);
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
    if (!reuses_a(product)) continue;
    vary(wish, &Wish::rows, usual.rows / 2);
    vary(wish, &Wish::columns, usual.columns / 2);
    for (const int lanes : {8, 32}) vary(wish, &Wish::lanes, lanes);
  }
  for (const int keepers : {3, INT32_MAX}) vary(usual, &Wish::keepers, keepers);
  vary(usual, &Wish::stages, 3 - usual.stages);
  vary(usual, &Wish::bytes, 2 * usual.bytes);
  add(wish_for_threads(product));
  if (const auto tensor_cores = wish_for_tensor_cores(product, target)) add(*tensor_cores);
  return found;
}

}  // namespace shoal::generator::product
