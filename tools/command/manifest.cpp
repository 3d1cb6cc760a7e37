#include "manifest.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <iostream>

#include <fmt/ranges.h>

#include "bad_input.hpp"
#include "decimal.hpp"
#include "problem/text.hpp"
#include "read_line.hpp"
#include "words.hpp"

namespace shoal::command {
namespace {

constexpr std::size_t longest_manifest_line = 65'536;

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words = generator::split(text, " \t\r\n");
  std::erase(words, "");
  return words;
}

bool next_line(std::istream& stream, std::string& line) {
  const bool found = read_line(stream, line, longest_manifest_line);
  const auto control = std::ranges::find_if(line, [](unsigned char c) { return c < ' ' && c != '\t'; });
  if (control != line.end()) {
    throw bad_input("the byte {} is not text, so this file is binary or UTF-16; save a manifest as UTF-8",
                    excerpt({&*control, 1}));
  }
  if (line.size() > longest_manifest_line)
    throw bad_input("the line is longer than {} bytes", longest_manifest_line);
  if (stream.bad()) throw bad_input("the file cannot be read");
  return found;
}

void check_version(std::string_view comment) {
  const std::string lower = generator::lower_case(comment);
  const std::vector<std::string_view> words = words_of(lower);
  if (words.size() < 3 || words[0] != "shoal" || words[1] != "manifest") return;
  const bool numbered = words[2].front() >= '0' && words[2].front() <= '9';
  if (!numbered || parse_decimal(words[2], 1, manifest_version)) return;
  throw bad_input("the manifest's version is {}, and this Shoal reads version {}; use a newer Shoal",
                  excerpt(words[2]), manifest_version);
}

std::vector<generator::Problem> expand(std::string_view text) {
  const std::vector<std::string_view> words = words_of(text);
  for (const std::string_view word : words) {
    // A no-break space or a typographic dash would be invisible in the parser's own message.
    if (std::ranges::any_of(word, [](char c) { return c < ' ' || c > '~'; })) {
      throw bad_input("{} is not plain ASCII; type it again", excerpt(word));
    }
  }
  try {
    return generator::parse_problems(text);
  } catch (const Error& error) {
    throw bad_input("{} (in {})", error.what(), excerpt(fmt::to_string(fmt::join(words, " "))));
  }
}

}  // namespace

void ProblemList::add(std::string_view text) {
  const std::vector<generator::Problem> added = expand(text);
  const std::size_t count = problems_.size() + added.size();
  if (count * architectures_ > max_kernels) {
    throw bad_input(
        "{} brings the total to {} kernels ({} problems x {} architecture{}), past the limit of {}",
        excerpt(text), count * architectures_, count, architectures_, architectures_ == 1 ? "" : "s",
        max_kernels);
  }
  problems_.insert(problems_.end(), added.begin(), added.end());
}

void read_manifest(std::istream& stream, std::string_view name, ProblemList& list) {
  std::int64_t number = 1;
  try {
    for (std::string line; next_line(stream, line); ++number) {
      // On any line, since manifests are joined with cat.
      line = generator::without_byte_order_mark(line);
      const std::size_t comment = line.find('#');
      const std::string_view text = std::string_view(line).substr(0, comment);
      if (!words_of(text).empty()) {
        list.add(text);
      } else if (number == 1 && comment != std::string::npos) {
        check_version(std::string_view(line).substr(comment + 1));
      }
    }
  } catch (const Error& error) {
    throw bad_input("{}:{}: {}", name, number, error.what());
  }
}

void read_manifest_file(const std::string& path, ProblemList& list) {
  if (path == "-") return read_manifest(std::cin, "standard input", list);
  std::ifstream file(path, std::ios::binary);
  if (!file) throw bad_input("{}: {}", path, std::generic_category().message(errno));
  read_manifest(file, path, list);
}

void read_arguments(std::span<const std::string> arguments, ProblemList& list, std::string_view ending) {
  std::vector<std::string> problems;
  for (const std::string& argument : arguments) {
    for (const std::string_view word : words_of(argument)) {
      if (problems.empty() || generator::find_operation(word) != nullptr) {
        problems.emplace_back(word);
      } else {
        problems.back().append(" ").append(word);
      }
    }
  }
  if (problems.empty() && !arguments.empty()) problems.emplace_back();
  for (std::string& problem : problems) list.add(problem.append(ending));
}

}  // namespace shoal::command
