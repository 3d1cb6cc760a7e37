#include "output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "npy.hpp"
#include "refuse.hpp"

namespace shoal::files {
namespace {

namespace fs = std::filesystem;

/// Follows links, since renaming over a link would replace it and leave its target stale.
fs::path checked_destination(const std::string& name) {
  if (name.empty()) refuse("an output's name is empty; name a .npy file to write");
  std::error_code error;
  fs::path path = fs::weakly_canonical(fs::current_path() / name, error);
  if (error) refuse("{}: {}", name, error.message());
  if (path.extension() == ".mtx") refuse("{}: results are written as .npy, not .mtx", name);
  if (!fs::exists(path) && fs::is_symlink(path))
    refuse("{}: this is a link to {}, which does not exist", name, fs::read_symlink(path).string());
  if (!fs::exists(path)) return path;
  if (!fs::is_regular_file(path)) refuse("{}: not a regular file; name a .npy file to write", name);
  if (::access(path.c_str(), W_OK) != 0) refuse("{}: {}", name, std::generic_category().message(errno));
  return path;
}

}  // namespace

OutputFile::OutputFile(std::string name, const Dtype& dtype, const Shape& shape)
    : name_(std::move(name)),
      destination_(checked_destination(name_)),
      partial_(destination_.parent_path() /
               fmt::format(".shoal-{}-{:08x}", ::getpid(), std::random_device()())),
      header_(npy_header(dtype, shape)),
      data_start_(std::ssize(header_)),
      data_bytes_(size_of(shape, dtype.bytes).value_or(INT64_MAX)) {
  // A sparse input of a few bytes can ask for a result of any size.
  std::error_code unknown;
  const std::uintmax_t room = fs::space(destination_.parent_path(), unknown).available;
  if (std::cmp_greater(data_bytes_, room)) {
    throw std::system_error(
        ENOSPC, std::generic_category(),
        fmt::format("{}: shape {} does not fit the {} bytes free", name_, shape_text(shape), room));
  }
  stream_.open(partial_, std::ios::binary);
  if (!stream_) {
    refuse("{}: cannot create a file in {}: {}", name_, destination_.parent_path().string(),
           std::generic_category().message(errno));
  }
  // Before any data is written, so that a private result stays private.
  if (const fs::file_status old = fs::status(destination_, unknown); fs::exists(old)) {
    fs::permissions(partial_, old.permissions(), unknown);
  }
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  fs::remove(partial_, ignored);
}

bool OutputFile::replaces(const fs::path& file) const {
  std::error_code missing;
  return fs::equivalent(destination_, file, missing);
}

void OutputFile::close() {
  write_bytes(0, std::as_bytes(std::span(header_)));
  stream_.close();
  check_stream();
  fs::resize_file(partial_, static_cast<std::uintmax_t>(data_bytes_) + header_.size());
}

void OutputFile::commit() { fs::rename(partial_, destination_); }

void OutputFile::write_bytes(std::int64_t offset, std::span<const std::byte> bytes) {
  stream_.seekp(offset).write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  check_stream();
}

void OutputFile::check_stream() const {
  if (!stream_) throw std::system_error(errno, std::generic_category(), "cannot write " + name_);
}

}  // namespace shoal::files
