#include "target.hpp"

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

std::string Target::name() const { return fmt::format("sm_{}", sm); }

}  // namespace shoal::generator
