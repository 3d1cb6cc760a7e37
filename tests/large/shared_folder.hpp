#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "rig.hpp"
#include "scratch.hpp"

namespace shoal::test::large_rig {

/// One scratch folder for all ranks. Every call is collective.
class SharedFolder {
 public:
  SharedFolder() {
    if (is_root()) own_.emplace().path().string().copy(name_.data(), name_.size() - 1);
    world()->broadcast(std::as_writable_bytes(std::span(name_)), 0);
  }
  SharedFolder(const SharedFolder&) = delete;
  SharedFolder& operator=(const SharedFolder&) = delete;
  ~SharedFolder() {
    long double nothing = 0;
    world()->reduce({&nothing, 1}, large::Ranks::Reduction::sum);
  }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return std::filesystem::path(name_.data()) / name;
  }

  [[nodiscard]] std::filesystem::path file(const std::string& name, const std::string& bytes) const {
    large::together(*world(), [&] {
      if (is_root()) write_file(path(name), bytes);
    });
    return path(name);
  }

 private:
  std::optional<Scratch> own_;
  std::array<char, 4096> name_{};
};

}  // namespace shoal::test::large_rig
