// What LU needs of a block.
#include "lu/methods.hpp"

namespace shoal::generator::lu {
namespace {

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
      // A bid is a row of the panel, its pivot's divisor and a label; see lu/panel.cuh.
      const int bid = round_up(config.panel_width * bytes() + divisors({}, type, 1).bytes + 4, 16);
      all.push_back({"Bids", 2 * panel_warps(config.slots) * bid});
      all.push_back({"PanelExchanges", array_of<int>({}, 2 * round_up(n, config.panel_width)).bytes});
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

std::unique_ptr<BlockNeeds> block_needs(const Problem& problem) {
  return std::make_unique<LuBlock>(describe(problem));
}

}  // namespace shoal::generator::lu
