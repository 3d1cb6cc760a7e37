#include "assembly_file.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "bad_input.hpp"
#include "problem/user_source.hpp"

namespace shoal::command {

std::string assembly_word(const std::optional<std::string>& path) try {
  if (!path) return "";
  std::ifstream file(*path, std::ios::binary);
  std::string text(generator::max_source_bytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) throw bad_input("{}", std::generic_category().message(errno));
  text.resize(file.gcount());
  const generator::UserSource source(text);
  if (source.empty()) throw bad_input("the file is empty");
  return " assembly=" + source.escaped();
} catch (const Error& error) {
  throw bad_input("{}: {}", *path, error.what());
}

}  // namespace shoal::command
