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
      all.push_back(panel_bids(*this, config.panel_width, panel_warps(config.slots)));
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

// A bid is a row of the panel, its pivot's divisor and a label.
Region panel_bids(const Dense& dense, int width, int warps) {
  return {"Bids", 2 * warps * round_up(width * dense.bytes() + divisors({}, dense.type, 1).bytes + 4, 16)};
}

std::unique_ptr<BlockNeeds> block_needs(const Problem& problem) {
  return std::make_unique<LuBlock>(describe(problem));
}

}  // namespace shoal::generator::lu
