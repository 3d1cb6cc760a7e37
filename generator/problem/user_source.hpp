// The text of a user's assembly: how it is held, spelled in the text form, and put into a kernel's source.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace shoal::generator {

/// Three times this must fit a line of a manifest.
inline constexpr std::size_t max_source_bytes = 16 << 10;

/// Cheap to copy, as one line of a manifest may stand for many problems.
class UserSource {
 public:
  UserSource() = default;
  /// Refuses what is too long or is not text. Drops a byte-order mark, and makes every line end a line feed.
  explicit UserSource(std::string_view text);

  /// From one word, in which %XX stands for a byte.
  static UserSource unescaped(std::string_view word);
  /// A word that means nothing to a list, a manifest's comments or a shell's single quotes.
  [[nodiscard]] std::string escaped() const;

  [[nodiscard]] std::string_view text() const { return text_ ? *text_ : std::string_view(); }
  [[nodiscard]] bool empty() const { return text().empty(); }

  friend bool operator==(const UserSource& left, const UserSource& right) {
    return left.text() == right.text();
  }

 private:
  std::shared_ptr<const std::string> text_;
};

class Problem;

/// What follows the kernel in its source: the user's text, and the calls of its functions.
std::string users_part(const Problem& problem, std::string_view element);

}  // namespace shoal::generator
