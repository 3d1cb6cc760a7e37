#pragma once

namespace shoal::command {

/// A percentage on standard error, if that is a terminal. The line is erased at the end.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(double fraction);

 private:
  bool terminal_;
  int percent_ = -1;
};

}  // namespace shoal::command
