#include "word_lines.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <utility>

#include <fmt/ranges.h>

#include "bad_input.hpp"
#include "decimal.hpp"
#include "read_line.hpp"
#include "words.hpp"

namespace shoal::command {
namespace {

constexpr std::size_t longest_line = 1 << 20;

/// Fortran prints a double's exponent after D, and drops the letter before an exponent of three digits.
std::string with_c_exponent(std::string_view word) {
  std::string text(word);
  const std::size_t mark = text.find_first_not_of("0123456789.", 1);
  if (mark == std::string::npos) return text;
  if (text[mark] == 'd' || text[mark] == 'q') text[mark] = 'e';
  if ((text[mark] == '+' || text[mark] == '-') && text.size() == mark + 4) text.insert(mark, "e");
  return text;
}

}  // namespace

WordLines::WordLines(std::istream& stream, std::string name) : stream_(stream), name_(std::move(name)) {}

bool WordLines::next_line() {
  const auto is_space = [](unsigned char c) { return std::isspace(c) != 0; };
  words_.clear();
  while (words_.empty() && read_line(stream_, line_, longest_line)) {
    ++line_number_;
    if (line_.size() > longest_line)
      throw error(
          fmt::format("the line is longer than {} bytes, so this is no Matrix Market file", longest_line));
    if (line_number_ == 1) line_ = generator::without_byte_order_mark(line_);
    for (char& c : line_) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    for (auto start = std::ranges::find_if_not(line_, is_space); start != line_.end();) {
      const auto end = std::find_if(start, line_.end(), is_space);
      words_.emplace_back(start, end);
      start = std::find_if_not(end, line_.end(), is_space);
    }
  }
  return !words_.empty();
}

bool WordLines::next_data_line() {
  while (next_line()) {
    words_.erase(std::ranges::find(words_, '%', [](std::string_view word) { return word.front(); }),
                 words_.end());
    if (!words_.empty()) return true;
  }
  return false;
}

bool WordLines::ends_in_a_word() const {
  return stream_.eof() && !words_.empty() &&
         words_.back().data() + words_.back().size() == line_.data() + line_.size();
}

void WordLines::expect(std::size_t count, std::string_view form) const {
  if (words_.size() == count) return;
  throw error(
      fmt::format("expected '{}', but found {}", form, excerpt(fmt::to_string(fmt::join(words_, " ")))));
}

std::int64_t WordLines::integer(std::size_t word, std::string_view what, std::int64_t least,
                                std::int64_t most) const {
  if (const std::optional<std::int64_t> value = parse_decimal(words_[word], least, most)) return *value;
  throw error(fmt::format("{} is {}; it must be a whole number from {} to {}", what, excerpt(words_[word]),
                          least, most));
}

double WordLines::real(std::size_t word) const {
  const std::string text = with_c_exponent(words_[word]);
  char* end = nullptr;
  errno = 0;
  const double value = std::strtod(text.c_str(), &end);
  if (end != text.data() + text.size()) {
    throw error(fmt::format("{} is not a number such as -1.5, 2e-3 or 2D-3", excerpt(words_[word])));
  }
  if (errno == ERANGE && std::isinf(value)) {
    throw error(fmt::format("{} is past the largest double, about 1.8e308", excerpt(words_[word])));
  }
  return value;
}

Error WordLines::error(std::string_view message) const {
  return bad_input("{}:{}: {}", name_, std::max<std::int64_t>(line_number_, 1), message);
}

}  // namespace shoal::command
