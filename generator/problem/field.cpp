#include "problem/field.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "refuse.hpp"
#include "words.hpp"

namespace shoal::generator {

std::string_view Vocabulary::word(std::int64_t value) const {
  if (value < 0 || value >= std::ssize(words))
    refuse("{} is {}, which is none of {}", subject, value, fmt::join(words, ", "));
  return words[value];
}

std::int64_t Vocabulary::value(std::string_view word) const {
  std::string spelling = lower_case(word);
  std::ranges::replace(spelling, '_', '-');
  const auto found = std::ranges::find(words, spelling);
  if (found == words.end()) refuse("unknown {} '{}': use one of {}", subject, word, fmt::join(words, ", "));
  return found - words.begin();
}

Value Field::usual() const {
  if (kind == Kind::layout) return Layout{};
  if (kind == Kind::source) return UserSource{};
  return usual_number;
}

}  // namespace shoal::generator
