#include "block/memory.hpp"

#include <algorithm>
#include <utility>

namespace shoal::generator {

BlockMemory plan_block_memory(const BlockNeeds& block, const BlockConfig& config) {
  BlockMemory memory{.ld = block.rows | 1};
  std::vector<Region> regions = block.regions(config);
  if (block.equilibrates) regions.push_back(array_of<short>("Exponents", 2 * block.n));
  const bool on_chip = config.strip == block.n;
  const bool whole = block.residence == Residence::whole;
  if (!on_chip && (whole || block.drops_factors())) {
    memory.workspace_ld = whole ? memory.ld : round_up(block.n, 16);
    memory.workspace_bytes =
        std::int64_t{whole ? block.matrix_entries(config) : memory.workspace_ld * block.n} * block.bytes();
    regions.push_back(array_of<int>("SlotNumber", 1));
  }
  const int beside = std::max(config.rhs_width, config.inverse_rows);
  if (on_chip) memory.rhs_column = divide_up(block.matrix_entries(config), memory.ld);
  const int columns = on_chip ? memory.rhs_column + beside : std::max(config.strip, beside);
  memory.regions = lay_out(std::move(regions), columns * memory.ld * block.bytes());
  return memory;
}

}  // namespace shoal::generator
