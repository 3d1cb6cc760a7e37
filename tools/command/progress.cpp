#include "progress.hpp"

#include <unistd.h>

#include <cstdio>

namespace shoal::command {

Progress::Progress() : terminal_(::isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (percent_ >= 0) std::fputs("\r\033[K", stderr);
}

void Progress::show(double fraction) {
  const int percent = static_cast<int>(100 * fraction);
  if (!terminal_ || percent == percent_) return;
  percent_ = percent;
  std::fprintf(stderr, "\rsolving: %3d%%", percent);
}

}  // namespace shoal::command
