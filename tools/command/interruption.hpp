#pragma once

#include <csignal>
#include <utility>
#include <vector>

namespace shoal::command {

/// Holds back the signals that end a process, so that destructors can remove unfinished files. Its own
/// destructor then delivers the signal, and the shell sees the usual status.
class DeferredInterruption {
 public:
  DeferredInterruption();
  DeferredInterruption(const DeferredInterruption&) = delete;
  DeferredInterruption& operator=(const DeferredInterruption&) = delete;
  ~DeferredInterruption();

  /// Throws if a signal is waiting.
  static void check();

 private:
  using Handler = void (*)(int);

  std::vector<std::pair<int, Handler>> previous_;
};

}  // namespace shoal::command
