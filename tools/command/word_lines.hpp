// The lexical layer of Matrix Market: lines of words, and numbers as C and Fortran print them.
#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include <shoal/error.hpp>

namespace shoal::command {

class WordLines {
 public:
  WordLines(std::istream& stream, std::string name);

  /// Moves to the next line that has words, in lower case. False at the end of the stream.
  bool next_line();
  /// The same, but a word that starts with % begins a comment.
  bool next_data_line();

  [[nodiscard]] const std::vector<std::string_view>& words() const { return words_; }

  /// Whether nothing follows the last word, not even a line end, as in a file that was cut inside it.
  [[nodiscard]] bool ends_in_a_word() const;

  /// Checks the number of words. `form` describes a right line.
  void expect(std::size_t count, std::string_view form) const;
  [[nodiscard]] std::int64_t integer(std::size_t word, std::string_view what, std::int64_t least,
                                     std::int64_t most) const;
  [[nodiscard]] double real(std::size_t word) const;

  /// Names the file and the current line.
  [[nodiscard]] Error error(std::string_view message) const;

 private:
  std::istream& stream_;
  std::string name_;
  std::string line_;
  std::int64_t line_number_ = 0;
  std::vector<std::string_view> words_;
};

}  // namespace shoal::command
