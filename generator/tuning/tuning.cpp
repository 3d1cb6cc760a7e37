#include "tuning/tuning.hpp"

#include <algorithm>
#include <utility>

#include "problem/text.hpp"
#include "refuse.hpp"
#include "words.hpp"

namespace shoal::generator {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view between_fields = " | ";
constexpr std::string_view before_comment = "  #";
constexpr std::string_view before_version = "shoal tuning ";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// In lower case, with one space between words.
void append_words(std::string& text, std::string_view words) {
  const std::size_t start = text.size();
  text += trimmed(words);
  const auto first = text.begin() + static_cast<std::ptrdiff_t>(start);
  std::transform(first, text.end(), first, [](char c) { return c == '\t' ? ' ' : lower_case(c); });
  text.erase(std::unique(first, text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
}

std::string_view take_line(std::string_view& text) {
  // On any line, since files are joined with cat.
  text = without_byte_order_mark(text);
  const auto control = [](unsigned char c) { return c < ' ' && c != '\t'; };
  const std::string_view line(text.begin(), std::ranges::find_if(text, control));
  text.remove_prefix(line.size());
  if (text.starts_with("\r\n")) text.remove_prefix(1);
  if (text.empty()) return line;
  if (text.front() != '\n' && text.front() != '\r') refuse("this file is binary or UTF-16; save it as UTF-8");
  text.remove_prefix(1);
  return line;
}

bool is_version_line(std::string_view line) {
  if (!line.starts_with('#')) return false;
  std::string words;
  append_words(words, line.substr(1));
  if (!words.starts_with(before_version)) return false;
  const std::string_view version = split(std::string_view(words).substr(before_version.size()), " ").front();
  if (version.front() < '0' || version.front() > '9') return false;
  if (to_integer(version) != tuning_version)
    refuse("its version is {:.20}, and this Shoal reads version {}; use a newer Shoal", version,
           tuning_version);
  return true;
}

TuningEntry entry_of(std::string_view line) {
  const std::size_t mark = line.find('#');
  const std::vector<std::string_view> fields = split(line.substr(0, mark), "|");
  return {.device = std::string(trimmed(fields[0])),
          .problem = std::string(trimmed(fields[1])),
          .config = std::string(trimmed(fields[2])),
          .comment = std::string(mark == npos ? "" : trimmed(line.substr(mark + 1)))};
}

}  // namespace

Tuning::Tuning(std::string name, std::string_view text)
    : name_(std::move(name)), text_(fmt::format("# {}{}\n", before_version, tuning_version)) {
  text_.reserve(text_.size() + text.size());
  std::size_t number = 1;
  try {
    for (bool versioned = false; !text.empty(); ++number) {
      const std::string_view line = trimmed(take_line(text));
      if (is_version_line(line)) {
        versioned = true;
      } else if (versioned) {
        add_line(line);
      } else if (!line.empty()) {
        refuse("this is not a tuning file, which starts with '# {}{}'", before_version, tuning_version);
      }
    }
  } catch (const Error& error) {
    refuse("{}:{}: {}", name_, number, error.what());
  }
}

void Tuning::add_line(std::string_view line) {
  const std::size_t mark = std::min(line.find('#'), line.size());
  std::string_view fields = line.substr(0, mark);
  if (fields.empty()) {
    text_.append(line) += '\n';
    return;
  }
  for (const bool last : {false, false, true}) {
    const std::size_t bar = fields.find('|');
    if (last != (bar == npos) || trimmed(fields.substr(0, bar)).empty())
      refuse("an entry has three fields: ARCHITECTURE | PROBLEM | CONFIGURATION");
    append_words(text_, fields.substr(0, bar));
    if (last) break;
    text_ += between_fields;
    fields.remove_prefix(bar + 1);
  }
  if (mark < line.size()) text_.append(before_comment).append(line.substr(mark + 1));
  text_ += '\n';
}

std::string_view Tuning::line_of(std::string_view device, std::string_view problem) const {
  const std::string key = fmt::format("\n{1}{0}{2}{0}", between_fields, device, problem);
  std::size_t start = 0;
  for (std::size_t found = text_.find(key); found != npos; found = text_.find(key, start)) start = found + 1;
  if (start == 0) return {};
  return std::string_view(text_).substr(start, text_.find('\n', start) - start);
}

std::optional<TuningEntry> Tuning::find(std::string_view device, std::string_view problem) const {
  const std::string_view line = line_of(device, problem);
  if (line.empty()) return std::nullopt;
  return entry_of(line);
}

void Tuning::set(const TuningEntry& entry) {
  std::string line =
      fmt::format("{1}{0}{2}{0}{3}", between_fields, entry.device, entry.problem, entry.config);
  if (!entry.comment.empty()) line += fmt::format("{} {}", before_comment, entry.comment);
  const std::string_view old = line_of(entry.device, entry.problem);
  if (old.empty()) {
    text_.append(line) += '\n';
  } else {
    text_.replace(old.data() - text_.data(), old.size(), line);
  }
}

std::vector<TuningEntry> Tuning::entries() const {
  std::vector<TuningEntry> found;
  for (const std::string_view line : split(text_, "\n")) {
    if (!line.empty() && !line.starts_with('#')) found.push_back(entry_of(line));
  }
  return found;
}

std::string tuning_key(Problem problem) {
  if (has_many_rhs(problem)) problem.set(field::nrhs, max_panel + 1);
  // These options leave a kernel's work as it was, so they follow the plain problem's entry.
  if (problem[field::a].kind() != Layout::Kind::shared && !pads(problem))
    problem.set(field::shifted, false).set(field::masked, false).set(field::mixed, false);
  return to_text(problem);
}

}  // namespace shoal::generator
