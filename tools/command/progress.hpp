#pragma once

namespace shoal::command {

/// A bar on standard error, if that is a terminal. The line is erased at the end.
class Progress {
 public:
  explicit Progress(const char* activity);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(double fraction);

 private:
  const char* activity_;
  bool terminal_;
  int percent_ = -1;
};

}  // namespace shoal::command
