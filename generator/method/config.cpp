#include "method/config.hpp"

#include <fmt/format.h>

#include "problem/text.hpp"

namespace shoal::generator {

Mapping mapping_of(const Config& config) {
  if (const auto* team = std::get_if<TeamConfig>(&config))
    return {team->algorithm, team->lanes, team->threads, team->systems_per_block()};
  if (const auto* block = std::get_if<BlockConfig>(&config))
    return {Algorithm::block, block->threads, block->threads, 1};
  return std::get<OwnConfig>(config).mapping;
}

std::string to_text(const Config& config) {
  if (const auto* team = std::get_if<TeamConfig>(&config)) {
    constexpr std::string_view stagings[] = {"none", "vectors", "all"};
    return fmt::format(
        "{} lanes={} threads={} staging={}{}{}", name(team->algorithm), team->lanes, team->threads,
        stagings[static_cast<int>(team->staging)],
        team->steps_per_loop == 1 ? "" : fmt::format(" steps_per_loop={}", team->steps_per_loop),
        team->retires ? " retires" : "");
  }
  if (const auto* block = std::get_if<BlockConfig>(&config)) {
    return fmt::format("block threads={} rank={} slots={} strip={}{}{}", block->threads, block->panel_width,
                       block->slots, block->strip, block->look_ahead ? " look_ahead" : "",
                       block->tensor_cores ? " tensor_cores" : "");
  }
  return std::get<OwnConfig>(config).text;
}

}  // namespace shoal::generator
