#pragma once

#include <fstream>
#include <memory>
#include <string>

#include "array_files.hpp"

namespace shoal::command {

/// A .npy or .mtx file, told apart by its contents, with its header read.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() = default;

  [[nodiscard]] Array& array() { return *array_; }

 private:
  std::ifstream stream_;
  std::unique_ptr<Array> array_;
};

}  // namespace shoal::command
