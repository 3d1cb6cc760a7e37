#include "progress.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>

namespace shoal::command {

Progress::Progress(const char* activity) : activity_(activity), terminal_(::isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (percent_ >= 0) std::fputs("\r\033[K", stderr);
}

void Progress::show(double fraction) {
  const int percent = static_cast<int>(100 * fraction);
  if (!terminal_ || percent == percent_) return;
  percent_ = percent;
  constexpr int width = 40;
  const std::string bar(percent * width / 100, '#');
  std::fprintf(stderr, "\r%s: [%-*s] %3d%%", activity_, width, bar.c_str(), percent);
}

}  // namespace shoal::command
