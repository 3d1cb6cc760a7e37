// The method of the products.
#pragma once

#include "method/method.hpp"

namespace shoal::generator::product {

/// Its configurations are OwnConfig, whose parameters are a Tiling.
class Tiled final : public Method {
 public:
  constexpr Tiled() : Method(Algorithm::tiled) {}

  [[nodiscard]] Choice choose(const Problem& problem, const Target& target) const override;
  [[nodiscard]] std::vector<Config> candidates(const Problem& problem, const Target& target) const override;
  [[nodiscard]] Source emit(const Problem& problem, const Config& config) const override;
};

}  // namespace shoal::generator::product
