// The method that gives each system a whole block of threads.
#pragma once

#include <memory>

#include "block/needs.hpp"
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

}  // namespace shoal::generator
