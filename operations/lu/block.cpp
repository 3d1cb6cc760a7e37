// What LU needs of a block, or of one warp.
#include "emit/spelling.hpp"
#include "lu/methods.hpp"

namespace shoal::generator::lu {
namespace {

// A bid is a row of the panel, its pivot's divisor and a label; see lu/panel.cuh.
Region panel_bids(const Dense& dense, int width, int warps) {
  return {"Bids", 2 * warps * round_up(width * dense.bytes() + divisors({}, dense.type, 1).bytes + 4, 16)};
}

class LuBlock final : public BlockNeeds {
 public:
  explicit LuBlock(const Dense& dense)
      : BlockNeeds(dense, header_of(dense, "_block"),
                   dense.factors     ? Residence::strips
                   : dense.inverts() ? Residence::whole
                                     : Residence::read_only) {
    forms_inverse = lu::forms_inverse(dense);
  }

  [[nodiscard]] std::vector<Region> regions(const BlockConfig& config) const override {
    std::vector<Region> all;
    if (factors) {
      all.push_back(panel_bids(*this, config.panel_width, panel_warps(config.slots)));
      all.push_back({"PanelExchanges", array_of<int>({}, 2 * round_up(n, config.panel_width)).bytes});
      if (config.strip < n) all.push_back(elements("Corner", type, config.panel_width * config.panel_width));
    }
    if (solves() && !(factors && carries_rhs(config))) all.push_back(divisors("Diagonal", type, n));
    if (!factors || inverts() || result == Result::other) all.push_back(array_of<int>("Origins", n));
    if (forms_inverse) all.push_back(divisors("InverseDiagonal", type, n));
    if (problem[rcond]) all.push_back(elements("Norms", real_type(type), config.threads / 32));
    if (inverts() && !factors) all.push_back(votes("Votes", config.threads));
    return all;
  }
};

}  // namespace

// The first strip's leading dimension is `pitch`, and each later one's is 16 less.
WarpNeeds warp_needs(const Problem& problem) {
  const Dense dense = describe(problem);
  const int rows = round_up(dense.n, 8);
  const int pitch = rows + 2;
  int entries = 0;
  for (int k = 0; k < dense.n; k += 8) entries += 8 * (pitch - k / 16 * 16);
  const bool together = dense.a.kind() == Layout::Kind::interleaved && !assembles(problem);
  std::vector<Region> regions{panel_bids(dense, 8, 1),
                              {"PanelExchanges", array_of<int>({}, 16).bytes},
                              array_of<char>("Origins", rows)};
  if (together) regions.push_back(elements("Stage", dense.type, 16 * pitch));
  return {.dense = dense,
          .serves = exchanges_rows(problem) && !problem[rcond],
          .least_order = together ? 33 : 120,
          .least_resident = together ? 2 : 3,
          .registers = rows + 64,
          .header = "lu/left_looking.cuh",
          .constants = constant("int panel_width", 8) + constant("int slots", divide_up(dense.n, 32)) +
                       constant("int pitch", pitch),
          .regions = lay_out(regions, entries * dense.bytes()),
          .most_systems = together ? 4 : 1};
}

std::unique_ptr<BlockNeeds> block_needs(const Problem& problem) {
  return std::make_unique<LuBlock>(describe(problem));
}

}  // namespace shoal::generator::lu
