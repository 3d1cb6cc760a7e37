#include "product/tiled.hpp"

#include "emit/draft.hpp"
#include "emit/spelling.hpp"
#include "product/tiles.hpp"
#include "rounding.hpp"

namespace shoal::generator::product {
namespace {

// Copies that are on their way wait in the L1 cache, which has what shared memory leaves. A kernel that is
// bound by memory therefore takes only this much of the most shared memory that it could.
constexpr int sparing_percent = 70;

Config config_of(const Tiling& tiling) {
  return OwnConfig{
      .mapping = {Algorithm::tiled, tiling.rows.lanes * tiling.columns.lanes, tiling.threads(),
                  tiling.systems.tile()},
      .text = fmt::format("tiled lanes={}x{}x{} patch={}x{}x{} depth={} stages={}{}{}{}{}",
                          tiling.systems.lanes, tiling.rows.lanes, tiling.columns.lanes, tiling.systems.patch,
                          tiling.rows.patch, tiling.columns.patch, tiling.depth, tiling.stages,
                          tiling.keeps_a ? " keeps_a" : "", tiling.keeps_b ? " keeps_b" : "",
                          tiling.spares_l1 ? " spares_l1" : "", tiling.tensor_cores ? " tensor_cores" : ""),
      .parameters = tiling};
}

std::string axis_struct(std::string_view name, const PlacedAxis& axis) {
  return fmt::format("  struct {} {{ static constexpr int lanes = {}, patch = {}, run = {}, step = {}; }};\n",
                     name, axis.lanes, axis.patch, axis.run, axis.step);
}

std::string members_of(const Problem& problem, const Tiling& tiling, const ProductTiles& tiles) {
  const Product product(problem);
  // An order that comes with the launch must not reach the source as a packed operand's leading dimension.
  const Product spelled(pads(problem) ? with_order(problem, 0) : problem);
  return constant("int m", product.m) + constant("int n", product.n) + constant("int k", product.k) +
         op_constant("op_a", product.op_a) + op_constant("op_b", product.op_b) +
         constant("int threads", tiling.threads()) + constant("int depth", tiling.depth) +
         constant("int stages", tiling.stages) +
         constant("int stage_elements", tiles.stage_bytes / product.bytes) +
         constant("int steps_per_loop", tiling.steps_per_loop) +
         (tiling.tensor_cores ? "  using Adder = ByTensorCores<Kernel>;\n" +
                                    constant("bool across_systems", tiling.columns.patch == 1)
                              : "  using Adder = ByThreads<Kernel>;\n") +
         constant("bool keeps_a", tiling.keeps_a) + constant("bool keeps_b", tiling.keeps_b) +
         axis_struct("Systems", tiles.systems) + axis_struct("Rows", tiles.rows) +
         axis_struct("Columns", tiles.columns) + operand_struct("A", spelled.a, tiles.a) +
         operand_struct("B", spelled.b, tiles.b) + operand_struct("C", spelled.c, tiles.c);
}

}  // namespace

Choice Tiled::choose(const Problem& problem, const Target& target) const {
  const Tiling tiling = choose_tiling(Product(problem), target);
  std::string reason = fmt::format(
      "A block sums {} x {} entries of {} systems, {} terms at a time, and each thread {} x {} entries of "
      "{}.",
      tiling.rows.tile(), tiling.columns.tile(), tiling.systems.tile(), tiling.depth, tiling.rows.patch,
      tiling.columns.patch, tiling.systems.patch);
  if (tiling.keeps_a || tiling.keeps_b) reason += " What the systems share stays in shared memory.";
  return {config_of(tiling), reason};
}

std::vector<Config> Tiled::candidates(const Problem& problem, const Target& target) const {
  std::vector<Config> found;
  for (const Tiling& tiling : tiling_candidates(Product(problem), target)) found.push_back(config_of(tiling));
  return found;
}

Source Tiled::emit(const Problem& problem, const Config& config) const {
  const auto& tiling = std::any_cast<const Tiling&>(std::get<OwnConfig>(config).parameters);
  const Product product(problem);
  const ProductTiles tiles = plan_product_tiles(product, tiling);
  const ByTurns sharing{
      .systems = tiling.systems.tile(),
      .tiles = divide_up(product.m, tiling.rows.tile()) * divide_up(product.n, tiling.columns.tile()),
      .keeps = tiling.keeps_a || tiling.keeps_b};
  const Entry entry{.name = {},
                    .threads = tiling.threads(),
                    .shared_bytes = tiles.bytes,
                    .shared_percent = tiling.spares_l1 ? std::optional(sparing_percent) : std::nullopt,
                    .sharing = sharing};
  return write_source(problem, {{.headers = {"product/product.cuh"},
                                 .function = "product",
                                 .members = members_of(problem, tiling, tiles),
                                 .entry = entry,
                                 .blocks = tiling.blocks}});
}

}  // namespace shoal::generator::product
