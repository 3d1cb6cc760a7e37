// The method that gives each system a whole block of threads.
#pragma once

#include <memory>
#include <optional>

#include "block/needs.hpp"
#include "emit/draft.hpp"
#include "method/method.hpp"

namespace shoal::generator {

class InBlock final : public Method {
 public:
  using Describe = std::unique_ptr<BlockNeeds> (*)(const Problem&);

  constexpr explicit InBlock(Describe describe) : Method(Algorithm::block), needs(describe) {}

  [[nodiscard]] Choice choose(const Problem& problem, const Target& target) const override;
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Source emit(const Problem& problem, const Config& config) const override;

  Describe needs;
};

/// For a kernel of another method that uses the block's too: a configuration with so many warps, of which
/// `sharers` fit a multiprocessor together, and its kernel.
std::optional<BlockConfig> block_of_warps(const BlockNeeds& block, const Target& target, int warps,
                                          int sharers, bool on_chip);
Draft block_draft(const BlockNeeds& block, const BlockConfig& config);

}  // namespace shoal::generator
