#include <algorithm>

#include "headers.hpp"

namespace shoal::templates {

const Header* find_header(std::string_view name, std::span<const Header> among) {
  const auto found = std::ranges::find(among, name, &Header::name);
  return found == among.end() ? nullptr : &*found;
}

std::vector<Header> included_by(std::string_view source, std::span<const Header> among) {
  std::vector<Header> found;
  // Looks for names and not for directives, which a user's source may space or hide in a macro as it likes.
  const auto scan = [&](std::string_view text) {
    constexpr std::string_view suffix = ".cuh";
    for (std::size_t at = 0; (at = text.find(suffix)) != std::string_view::npos;) {
      const std::string_view before = text.substr(0, at + suffix.size());
      text.remove_prefix(before.size());
      const Header* header = find_header(before.substr(before.find_last_of("\"<") + 1), among);
      if (header != nullptr && std::ranges::count(found, header->name, &Header::name) == 0)
        found.push_back(*header);
    }
  };
  scan(source);
  for (std::size_t scanned = 0; scanned < found.size();) scan(found[scanned++].text);
  return found;
}

}  // namespace shoal::templates
