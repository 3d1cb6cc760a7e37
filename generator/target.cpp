#include "target.hpp"

#include <algorithm>
#include <utility>

#include "refuse.hpp"
#include "words.hpp"

namespace shoal::generator {

Target Target::parse(std::string_view name) {
  const std::int64_t number =
      lower_case(name).starts_with("sm_") ? to_integer(name.substr(3)).value_or(0) : 0;
  if (number < 10 || number > 999) {
    refuse("'{}' is not an architecture: write sm_ and the compute capability, such as sm_80 or sm_90", name);
  }
  return {.sm = static_cast<int>(number)};
}

Target Target::of_card(int sm, std::string_view card) {
  constexpr std::string_view full_rate[] = {"H100", "H200"};
  return {.sm = sm,
          .may_be_cut_down = sm == 90 && std::ranges::none_of(full_rate, [&](std::string_view model) {
                               return card.find(model) != std::string_view::npos;
                             })};
}

std::vector<Target> Target::variants() const {
  if (sm != 90) return {*this};
  return {{.sm = sm}, {.sm = sm, .may_be_cut_down = true}};
}

int Target::shared_bytes() const {
  constexpr std::pair<int, int> kibibytes[] = {
      {70, 96},  {72, 96},   {75, 64},   {80, 163},  {86, 99},   {87, 163},  {88, 99},  {89, 99},
      {90, 227}, {100, 227}, {101, 227}, {103, 227}, {107, 227}, {110, 227}, {120, 99}, {121, 99}};
  const auto* const known = std::ranges::find(kibibytes, sm, &std::pair<int, int>::first);
  // No card since Ampere has had less than 99.
  return 1024 * (known != std::end(kibibytes) ? known->second : sm >= 80 ? 99 : sm >= 70 ? 64 : 48);
}

int Target::blocks_that_fit(int bytes) const {
  constexpr int reserved = 1024;  // by the driver, in each block
  return (shared_bytes() + reserved) / (bytes + reserved);
}

std::string Target::name() const { return fmt::format("sm_{}", sm); }

}  // namespace shoal::generator
