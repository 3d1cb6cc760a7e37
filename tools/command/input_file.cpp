#include "input_file.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "bad_input.hpp"
#include "mtx.hpp"

namespace shoal::command {

InputFile::InputFile(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) {
    throw bad_input("{}: {}", path, error ? error.message() : "not a regular file; give a .npy or .mtx file");
  }
  stream_.open(path, std::ios::binary);
  if (!stream_) throw bad_input("{}: {}", path, std::generic_category().message(errno));

  std::string start(2, '\0');
  stream_.read(start.data(), std::ssize(start));
  if (stream_.gcount() == 0) throw bad_input("{}: the file is empty; give a .npy or .mtx file", path);
  if (start == "PK") throw bad_input("{}: this is a zip or .npz archive; unzip it and give one array", path);
  if (start == "\x1f\x8b") throw bad_input("{}: this file is compressed; gunzip it first", path);
  const bool is_npy = start.front() == npy_magic.front();
  if (is_npy) {
    // Every read follows a seek, so a buffer would only read on into other ranks' parts.
    stream_.close();
    stream_.rdbuf()->pubsetbuf(nullptr, 0);
    stream_.open(path, std::ios::binary);
  }
  stream_.clear();
  stream_.seekg(0);
  array_ = is_npy ? open_npy(stream_, path) : open_mtx(stream_, path);
}

}  // namespace shoal::command
