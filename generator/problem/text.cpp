#include "problem/text.hpp"

#include <algorithm>
#include <span>

#include <fmt/ranges.h>

#include "refuse.hpp"
#include "words.hpp"

namespace shoal::generator {
namespace {

constexpr std::string_view layout_words[] = {"column-major", "row-major", "interleaved", "pointers",
                                             "shared"};
constexpr std::string_view truth_words[] = {"false", "true"};
constexpr Vocabulary layouts{"layout", layout_words};
constexpr Vocabulary types{"type", words::types};

std::int64_t parse_number(std::string_view text, std::string_view word) {
  const auto number = to_integer(text);
  if (!number) refuse("'{}' in '{}' is not a whole number of at most 18 digits", text, word);
  if (*number < 0) refuse("'{}' in '{}' is negative", text, word);
  return *number;
}

Layout parse_layout(std::string_view text, std::string_view word) {
  const std::size_t colon = text.find(':');
  const auto kind = static_cast<Layout::Kind>(layouts.value(text.substr(0, colon)));
  if (colon == std::string_view::npos) return with_ld(kind, {});
  if (lower_case(text.substr(colon + 1)) == "open") return with_ld(kind, Layout::open);
  return with_ld(kind, parse_number(text.substr(colon + 1), word));
}

std::string value_text(const Field& field, const Value& value) {
  if (const auto* source = std::get_if<UserSource>(&value)) return source->escaped();
  if (const auto* layout = std::get_if<Layout>(&value)) {
    const std::string_view kind = name(layout->kind());
    if (is_open(*layout)) return fmt::format("{}:open", kind);
    return layout->ld() ? fmt::format("{}:{}", kind, *layout->ld()) : std::string(kind);
  }
  const std::int64_t number = std::get<std::int64_t>(value);
  if (field.kind == Field::Kind::flag) return std::string(truth_words[number]);
  return field.kind == Field::Kind::word ? std::string(field.vocabulary.word(number))
                                         : std::to_string(number);
}

const Operation& parse_operation(std::string_view word) {
  if (const Operation* operation = find_operation(word)) return *operation;
  std::vector<std::string_view> names;
  for (const Operation* operation : all_operations()) names.push_back(operation->name);
  refuse("unknown operation '{}': use one of {}", word, fmt::join(names, ", "));
}

// The problems that the words so far stand for. Each word multiplies them by the values that it lists.
class Expansion {
 public:
  Expansion(const Operation& operation, std::string_view type_list)
      : operation_(operation), keys_(operation.fields.keys), lists_(keys_.size()) {
    for (const std::string_view item : split(type_list, ","))
      types_.push_back(static_cast<Type>(types.value(item)));
    multiply(types_.size(), type_list);
  }

  void add(std::string_view word) {
    const std::size_t equals = word.find('=');
    const std::size_t index = index_of(word.substr(0, equals), word);
    const Field& field = *keys_[index].field;
    const bool alone = equals == std::string_view::npos;
    if (alone && field.kind != Field::Kind::flag)
      refuse("'{0}' needs a value: write {0}=VALUE, with no spaces", word);
    List& list = lists_[index];
    if (!list.word.empty()) refuse("'{}' repeats '{}'", word, list.word);
    list.word = word;
    list.values = parse_values(field, alone ? "true" : word.substr(equals + 1), word);
    multiply(list.values.size(), word);
    list.problems_so_far = count_;
  }

  [[nodiscard]] bool has_order() const { return !lists_.front().values.empty(); }

  /// The last word's values change fastest.
  [[nodiscard]] std::vector<Problem> problems() const {
    std::vector<Problem> all;
    for (std::size_t i = 0; i < count_; ++i) {
      const auto given = [&](std::size_t index) -> std::optional<Value> {
        const List& list = lists_[index];
        if (list.values.empty()) return {};
        return list.values[i / (count_ / list.problems_so_far) % list.values.size()];
      };
      all.push_back(checked({operation_, types_[i / (count_ / types_.size())], given}));
    }
    return all;
  }

 private:
  struct List {
    std::string_view word;
    std::vector<Value> values;
    std::size_t problems_so_far = 0;
  };

  [[nodiscard]] std::size_t index_of(std::string_view spelling, std::string_view word) const {
    std::string key = lower_case(spelling);
    std::ranges::replace(key, '-', '_');
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (keys_[i].in_text && names.emplace_back(keys_[i].field->name) == key) return i;
    }
    refuse("{} does not take '{}': its keys are {}", operation_.name, word, fmt::join(names, ", "));
  }

  [[nodiscard]] std::vector<Value> parse_values(const Field& field, std::string_view list,
                                                std::string_view word) const {
    if (field.kind == Field::Kind::source) return {UserSource::unescaped(list)};
    std::vector<Value> values;
    for (const std::string_view item : split(list, ",")) {
      if (field.kind == Field::Kind::layout) {
        values.emplace_back(parse_layout(item, word));
      } else if (field.kind == Field::Kind::word) {
        values.emplace_back(field.vocabulary.value(item));
      } else if (field.kind == Field::Kind::flag) {
        values.emplace_back(Vocabulary{fmt::format("{} value", field.name), truth_words}.value(item));
      } else {
        add_range(values, item, word);
      }
    }
    return values;
  }

  void add_range(std::vector<Value>& values, std::string_view item, std::string_view word) const {
    const std::size_t dots = item.find("..");
    const std::int64_t low = parse_number(item.substr(0, dots), word);
    const std::int64_t high =
        dots == std::string_view::npos ? low : parse_number(item.substr(dots + 2), word);
    if (high < low) refuse("the range '{}' in '{}' runs backwards", item, word);
    check_count(values.size() + static_cast<std::size_t>(high - low) + 1, word);
    for (std::int64_t step = 0; step <= high - low; ++step) values.emplace_back(low + step);
  }

  void check_count(std::size_t values, std::string_view word) const {
    if (values > max_expansion / count_)
      refuse("at '{}' the lists expand past the limit of {} problems", word, max_expansion);
  }

  void multiply(std::size_t values, std::string_view word) {
    check_count(values, word);
    count_ *= values;
  }

  const Operation& operation_;
  std::span<const Key> keys_;
  std::vector<Type> types_;
  std::vector<List> lists_;  // one for each key
  std::size_t count_ = 1;
};

std::vector<Problem> expanded(std::string_view text, bool needs_order) {
  std::vector<std::string_view> given = split(text, " \t\r\n");
  std::erase(given, "");
  if (given.empty()) refuse("the problem is empty: write one such as 'gesv f64 n=3'");
  const Operation& operation = parse_operation(given[0]);
  if (given.size() < 2) refuse("'{0}' needs a type and an order, as in '{0} f64 n=3'", given[0]);

  Expansion expansion(operation, given[1]);
  for (const std::string_view word : std::span(given).subspan(2)) expansion.add(word);
  if (needs_order && !expansion.has_order())
    refuse("'{}' gives no order: add one such as n=3", fmt::join(given, " "));
  return expansion.problems();
}

Problem only_problem(std::string_view text, bool needs_order) {
  const std::vector<Problem> problems = expanded(text, needs_order);
  if (problems.size() != 1) refuse("'{}' stands for {} problems, where one is needed", text, problems.size());
  return problems.front();
}

}  // namespace

std::vector<Problem> parse_problems(std::string_view text) { return expanded(text, true); }
Problem parse_problem(std::string_view text) { return only_problem(text, true); }
Problem parse_mixed_problem(std::string_view text) { return checked(as_mixed(only_problem(text, false))); }

Problem as_mixed(Problem problem) {
  if (!problem.has(field::mixed)) {
    refuse("{} takes no batch of mixed orders: only {} do", problem.operation().name,
           operations_where(
               [](const Operation& other) { return Problem(other, Type::f64, 0).has(field::mixed); }));
  }
  return problem.set(field::mixed, true);
}

std::string to_text(const Problem& problem) {
  std::string text = fmt::format("{} {}", problem.operation().name, name(problem.type()));
  const std::span<const Key> keys = problem.operation().fields.keys;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Value& value = problem.values()[i];
    if (i == 0 || value != usual_value(problem, keys[i]))
      text += fmt::format(" {}={}", keys[i].field->name, value_text(*keys[i].field, value));
  }
  return text;
}

std::string abbreviated(std::string_view text) {
  constexpr std::string_view key = " assembly=";
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return std::string(text);
  return fmt::format("{}{}...", text.substr(0, start), key);
}

std::string operations_where(const std::function<bool(const Operation&)>& holds) {
  std::vector<std::string_view> names;
  for (const Operation* operation : all_operations()) {
    if (holds(*operation)) names.push_back(operation->name);
  }
  if (names.size() < 2) return fmt::format("{}", fmt::join(names, ""));
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

Algorithm parse_algorithm(std::string_view word) {
  return static_cast<Algorithm>(field::algorithm.vocabulary.value(word));
}

std::string_view name(Type type) { return types.word(static_cast<int>(type)); }
std::string_view name(Op op) { return field::op.vocabulary.word(static_cast<int>(op)); }
std::string_view name(Triangle triangle) {
  return field::triangle.vocabulary.word(static_cast<int>(triangle));
}
std::string_view name(Layout::Kind kind) { return layouts.word(static_cast<int>(kind)); }
std::string_view name(Algorithm algorithm) {
  return field::algorithm.vocabulary.word(static_cast<int>(algorithm));
}

}  // namespace shoal::generator
