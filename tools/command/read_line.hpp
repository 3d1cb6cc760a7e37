#pragma once

#include <cstddef>
#include <istream>
#include <string>

namespace shoal::command {

/// Not std::getline, which takes no lone CR for a line end, and would swallow all of a file that has none.
/// Stops after `longest` + 1 bytes. False at the end of the stream, which is also at eof() after a last line
/// that has no end.
inline bool read_line(std::istream& stream, std::string& line, std::size_t longest) {
  line.clear();
  for (char c = 0; line.size() <= longest && stream.get(c);) {
    if (c == '\r' && stream.rdbuf()->sgetc() == '\n') stream.get(c);
    if (c == '\n' || c == '\r') return true;
    line += c;
  }
  return !line.empty();
}

}  // namespace shoal::command
