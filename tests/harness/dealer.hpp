// Draws problems from a family's forms.
#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "terms.hpp"

namespace shoal::test {

/// Deals every choice once before any comes again, so that a small sample leaves none out.
template <class Choice>
class Deck {
 public:
  explicit Deck(std::vector<Choice> choices) : choices_(std::move(choices)) {}

  [[nodiscard]] const std::vector<Choice>& choices() const { return choices_; }

  Choice deal(Random& random) {
    if (left_.empty()) left_ = random.permutation(std::ssize(choices_));
    const Index choice = left_.back();
    left_.pop_back();
    return choices_[choice];
  }

 private:
  std::vector<Choice> choices_;
  std::vector<Index> left_;
};

/// The checked problem, unless it is refused.
std::optional<Problem> valid(const Problem& problem);

/// Whether a user can give the problem's operation the field.
bool offers(const Problem& problem, const generator::Field& field);
/// Whether any of a family's operations does.
bool offers(std::string_view family, const generator::Field& field);

/// Those of the operation's methods.
std::vector<Algorithm> algorithms_of(const Problem& problem);

/// Fills in what a form leaves open.
class Dealer {
  using Kind = Layout::Kind;

 public:
  Dealer(std::string_view family, std::string_view seed);

  Random& random() { return random_; }
  [[nodiscard]] Index forms() const { return std::ssize(forms_); }

  /// The next of the forms, with a type, and sizes of 1.
  Problem form();
  /// Its largest size is `size`.
  Problem sized(const Problem& form, Index size);
  /// With the algorithm, and sizes up to `most` that it takes; nothing if it takes none.
  std::optional<Problem> sized_for(Algorithm algorithm, Problem form, Index most);
  /// With a count of right-hand sides, and a layout for each operand. An output often has that of the input
  /// whose place it may take.
  Problem laid_out(const Problem& problem);
  /// With a shift, a mask or an assembly, or several of them. The family must offer one.
  Problem form_with_options();

 private:
  Problem any_layouts(Problem problem);

  Random random_;
  std::vector<Deck<Problem>> forms_;
  Index turn_ = 0;
  Index option_turn_ = 0;
  Deck<Type> types_{{Type::f32, Type::f64, Type::c64, Type::c128}};
  Deck<Index> counts_{{1, 1, 1, 2, 3, 4, 5, 7, 37}};
  Deck<Kind> outputs_{{Kind::column_major, Kind::row_major, Kind::interleaved, Kind::pointers}};
  std::map<std::string_view, Deck<Kind>> inputs_;
};

/// Each member of each of the family's forms, in f64 and with sizes of 1.
std::vector<Problem> every_form(std::string_view family);

}  // namespace shoal::test
