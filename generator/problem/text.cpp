#include "problem/text.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "problem/operands.hpp"
#include "refuse.hpp"
#include "words.hpp"

namespace shoal::generator {
namespace {

// The words of one enumeration, in the order of its values.
template <class Enum, std::size_t Size>
struct Vocabulary {
  std::string_view subject;
  std::array<std::string_view, Size> words;

  [[nodiscard]] std::string_view word(Enum value) const {
    if (static_cast<std::size_t>(value) >= Size) {
      refuse("{} is {}, which is none of {}", subject, static_cast<int>(value), fmt::join(words, ", "));
    }
    return words[static_cast<std::size_t>(value)];
  }

  [[nodiscard]] Enum value(std::string_view word) const {
    std::string spelling = lower_case(word);
    std::ranges::replace(spelling, '_', '-');
    const auto found = std::ranges::find(words, spelling);
    if (found == words.end()) refuse("unknown {} '{}': use one of {}", subject, word, fmt::join(words, ", "));
    return static_cast<Enum>(found - words.begin());
  }
};

constexpr auto operations = [] {
  Vocabulary<Operation, all_operations.size()> vocabulary{"operation", {}};
  std::ranges::transform(all_operations, vocabulary.words.begin(), &OperationFacts::name);
  return vocabulary;
}();
constexpr Vocabulary<Type, 4> types{"type", {"f32", "f64", "c64", "c128"}};
constexpr Vocabulary<Op, 3> ops{"op", {"none", "transpose", "adjoint"}};
constexpr Vocabulary<Side, 2> sides{"side", {"left", "right"}};
constexpr Vocabulary<Triangle, 2> triangles{"triangle", {"lower", "upper"}};
constexpr Vocabulary<Diagonal, 2> diagonals{"diagonal", {"non-unit", "unit"}};
constexpr Vocabulary<Algorithm, 6> algorithms{
    "algorithm", {"automatic", "cramer", "unrolled", "registers", "block", "tiled"}};
constexpr Vocabulary<Layout::Kind, 5> layouts{
    "layout", {"column-major", "row-major", "interleaved", "pointers", "shared"}};
constexpr Vocabulary<Pivoting, 2> pivotings{"pivoting", {"partial", "none"}};

// Keys that stand for KEY=true when they come alone.
constexpr std::pair<std::string_view, bool Problem::*> flags[] = {{"keep_factors", &Problem::keep_factors},
                                                                  {"rcond", &Problem::rcond},
                                                                  {"equilibrate", &Problem::equilibrate},
                                                                  {"logarithm", &Problem::logarithm},
                                                                  {"shifted", &Problem::shifted},
                                                                  {"masked", &Problem::masked},
                                                                  {"mixed", &Problem::mixed},
                                                                  {"rhs", &Problem::rhs},
                                                                  {"consume", &Problem::consume}};

bool is_flag(std::string_view key) {
  return std::ranges::any_of(flags, [key](const auto& flag) { return flag.first == key; });
}

std::int64_t parse_number(std::string_view text, std::string_view word) {
  const auto number = to_integer(text);
  if (!number) refuse("'{}' in '{}' is not a whole number of at most 18 digits", text, word);
  if (*number < 0) refuse("'{}' in '{}' is negative", text, word);
  return *number;
}

Layout parse_layout(std::string_view text, std::string_view word) {
  const std::size_t colon = text.find(':');
  const Layout::Kind kind = layouts.value(text.substr(0, colon));
  if (colon == std::string_view::npos) return with_ld(kind, {});
  if (kind == Layout::Kind::interleaved)
    refuse("'{}': the interleaved layout has no leading dimension", word);
  return with_ld(kind, parse_number(text.substr(colon + 1), word));
}

std::string to_text(const Layout& layout) {
  const std::string_view kind = name(layout.kind());
  return layout.ld() ? fmt::format("{}:{}", kind, *layout.ld()) : std::string(kind);
}

// The problems that the words so far stand for. Each word multiplies them by the values that it lists.
class Expansion {
 public:
  explicit Expansion(Operation operation) : problems_{{.operation = operation}} {}

  template <class Value, class Parse>
  void vary(Value Problem::*field, std::string_view list, std::string_view word, Parse parse) {
    std::vector<Value> values;
    for (const std::string_view item : split(list, ",")) values.push_back(parse(item));
    multiply(field, values, word);
  }

  template <class Value>
  void set(Value Problem::*field, const Value& value) {
    for (Problem& problem : problems_) problem.*field = value;
  }

  void vary_number(std::int64_t Problem::*field, std::string_view list, std::string_view word) {
    std::vector<std::int64_t> values;
    for (const std::string_view item : split(list, ",")) {
      const std::size_t dots = item.find("..");
      const std::int64_t low = parse_number(item.substr(0, dots), word);
      const std::int64_t high =
          dots == std::string_view::npos ? low : parse_number(item.substr(dots + 2), word);
      if (high < low) refuse("the range '{}' in '{}' runs backwards", item, word);
      const auto steps = static_cast<std::size_t>(high - low);
      check_size(values.size() + steps + 1, word);
      for (std::size_t step = 0; step <= steps; ++step)
        values.push_back(low + static_cast<std::int64_t>(step));
    }
    multiply(field, values, word);
  }

  template <class Enum, std::size_t Size>
  void vary_word(Enum Problem::*field, std::string_view list, std::string_view word,
                 const Vocabulary<Enum, Size>& vocabulary) {
    vary(field, list, word, [&](std::string_view item) { return vocabulary.value(item); });
  }

  std::vector<Problem> finish(const std::map<std::string, std::string_view>& given) && {
    for (Problem& problem : problems_) {
      if (!problem.multiplies() && !given.contains("x")) problem.x = usual_x(problem);
      if (problem.has_m() && !given.contains("m")) problem.m = problem.n;
      if (problem.operation == Operation::gemm && !given.contains("k")) problem.k = problem.n;
      problem = checked(problem);
    }
    return std::move(problems_);
  }

 private:
  void check_size(std::size_t values, std::string_view word) const {
    if (values > max_expansion / problems_.size()) {
      refuse("at '{}' the lists expand past the limit of {} problems", word, max_expansion);
    }
  }

  template <class Value>
  void multiply(Value Problem::*field, const std::vector<Value>& values, std::string_view word) {
    check_size(values.size(), word);
    std::vector<Problem> product;
    for (const Problem& problem : problems_) {
      for (const Value& value : values) product.emplace_back(problem).*field = value;
    }
    problems_ = std::move(product);
  }

  std::vector<Problem> problems_;
};

void apply(Expansion& expansion, std::string_view key, std::string_view list, std::string_view word) {
  if (key == "m") expansion.vary_number(&Problem::m, list, word);
  if (key == "n") expansion.vary_number(&Problem::n, list, word);
  if (key == "k") expansion.vary_number(&Problem::k, list, word);
  if (key == "nrhs") expansion.vary_number(&Problem::nrhs, list, word);
  if (key == "data_bytes") expansion.vary_number(&Problem::data_bytes, list, word);
  if (key == "assembly") expansion.set(&Problem::assembly, UserSource::unescaped(list));
  if (key == "side") expansion.vary_word(&Problem::side, list, word, sides);
  if (key == "triangle") expansion.vary_word(&Problem::triangle, list, word, triangles);
  if (key == "op" || key == "op_a") expansion.vary_word(&Problem::op, list, word, ops);
  if (key == "op_b") expansion.vary_word(&Problem::op_b, list, word, ops);
  if (key == "diagonal") expansion.vary_word(&Problem::diagonal, list, word, diagonals);
  if (key == "pivoting") expansion.vary_word(&Problem::pivoting, list, word, pivotings);
  for (const auto& [flag, field] : flags) {
    if (key != flag) continue;
    const std::string subject = fmt::format("{} value", flag);
    expansion.vary_word(field, list, word, Vocabulary<bool, 2>{subject, {"false", "true"}});
  }
  if (key == "algorithm") expansion.vary_word(&Problem::algorithm, list, word, algorithms);
  for (const Slot slot : {Slot::a, Slot::b, Slot::x, Slot::y, Slot::c}) {
    if (key != name(slot)) continue;
    expansion.vary(layout_field(slot), list, word,
                   [word](std::string_view item) { return parse_layout(item, word); });
  }
}

}  // namespace

std::vector<Problem> parse_problems(std::string_view text) {
  std::vector<std::string_view> words = split(text, " \t\r\n");
  std::erase(words, "");
  if (words.empty()) refuse("the problem is empty: write one such as 'gesv f64 n=3'");
  const Operation operation = operations.value(words[0]);
  if (words.size() < 2) refuse("'{0}' needs a type and an order, as in '{0} f64 n=3'", words[0]);

  Expansion expansion(operation);
  expansion.vary_word(&Problem::type, words[1], words[1], types);
  const auto keys = split(facts_of(operation).keys, " ");
  std::map<std::string, std::string_view> seen;
  for (const std::string_view word : std::span(words).subspan(2)) {
    const std::size_t equals = word.find('=');
    std::string key = lower_case(word.substr(0, equals));
    std::ranges::replace(key, '-', '_');
    if (std::ranges::find(keys, key) == keys.end()) {
      refuse("{} does not take '{}': its keys are {}", name(operation), word, fmt::join(keys, ", "));
    }
    const bool flag = equals == std::string_view::npos;
    if (flag && !is_flag(key)) refuse("'{0}' needs a value: write {0}=VALUE, with no spaces", word);
    if (!seen.emplace(key, word).second) refuse("'{}' repeats '{}'", word, seen[key]);
    apply(expansion, key, flag ? "true" : word.substr(equals + 1), word);
  }
  if (!seen.contains("n")) refuse("'{}' gives no order: add one such as n=3", fmt::join(words, " "));
  return std::move(expansion).finish(seen);
}

Problem parse_problem(std::string_view text) {
  const std::vector<Problem> problems = parse_problems(text);
  if (problems.size() != 1) refuse("'{}' stands for {} problems, where one is needed", text, problems.size());
  return problems.front();
}

std::string to_text(const Problem& problem) {
  std::string text = fmt::format("{} {} n={}", name(problem.operation), name(problem.type), problem.n);
  const auto add = [&text](std::string_view key, const auto& value) {
    text += fmt::format(" {}={}", key, value);
  };
  const bool gemm = problem.operation == Operation::gemm;
  if (problem.has_m() && problem.m != problem.n) add("m", problem.m);
  if (gemm && problem.k != problem.n) add("k", problem.k);
  if (problem.nrhs != 1) add("nrhs", problem.nrhs);
  if (problem.side != Side::left) add("side", name(problem.side));
  if (problem.triangle != Triangle::lower) add("triangle", name(problem.triangle));
  if (problem.op != Op::none) add(gemm ? "op_a" : "op", name(problem.op));
  if (problem.op_b != Op::none) add("op_b", name(problem.op_b));
  if (problem.diagonal != Diagonal::non_unit) add("diagonal", name(problem.diagonal));
  if (problem.assembles() && problem.a != Layout{}) add("a", to_text(problem.a));
  for (const Shape& shape : operands_of(problem)) {
    const bool usual = shape.slot == Slot::x ? shape.layout == usual_x(problem) : shape.layout == Layout{};
    if (has_layout(shape.slot) && !usual) add(shape.name, to_text(shape.layout));
  }
  for (const auto& [flag, field] : flags) {
    if (problem.*field) add(flag, true);
  }
  if (problem.pivoting != Pivoting::partial) add("pivoting", name(problem.pivoting));
  if (problem.algorithm != Algorithm::automatic) add("algorithm", name(problem.algorithm));
  if (problem.assembles()) {
    add("data_bytes", problem.data_bytes);
    add("assembly", problem.assembly.escaped());
  }
  return text;
}

std::string abbreviated(std::string_view text) {
  constexpr std::string_view key = " assembly=";
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return std::string(text);
  return fmt::format("{}{}...", text.substr(0, start), key);
}

bool is_operation(std::string_view word) {
  return std::ranges::count(operations.words, lower_case(word)) > 0;
}

Algorithm parse_algorithm(std::string_view word) { return algorithms.value(word); }

std::string_view name(Operation operation) { return operations.word(operation); }
std::string_view name(Type type) { return types.word(type); }
std::string_view name(Op op) { return ops.word(op); }
std::string_view name(Side side) { return sides.word(side); }
std::string_view name(Triangle triangle) { return triangles.word(triangle); }
std::string_view name(Diagonal diagonal) { return diagonals.word(diagonal); }
std::string_view name(Algorithm algorithm) { return algorithms.word(algorithm); }
std::string_view name(Pivoting pivoting) { return pivotings.word(pivoting); }
std::string_view name(Layout::Kind kind) { return layouts.word(kind); }

}  // namespace shoal::generator
