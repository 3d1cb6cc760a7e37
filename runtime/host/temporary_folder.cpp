#include "host/temporary_folder.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <system_error>

#include <fmt/format.h>

#include <shoal/error.hpp>

namespace shoal::detail {
namespace {

[[noreturn]] void fail(std::string_view verb, const std::filesystem::path& path, std::error_code error) {
  throw Error(Error::Kind::unavailable,
              fmt::format("cannot {} {} ({}): set TMPDIR to a writable folder with room", verb, path.string(),
                          error.message()));
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "shoal-XXXXXX";
  if (error) fail("find", "the folder for temporary files", error);
  if (mkdtemp(name.data()) == nullptr) fail("make", name, {errno, std::generic_category()});
  path_ = std::filesystem::absolute(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void TemporaryFolder::write(const std::filesystem::path& name, std::string_view bytes) const {
  std::error_code error;
  std::filesystem::create_directories((path_ / name).parent_path(), error);
  if (error) fail("make", (path_ / name).parent_path(), error);
  std::ofstream file(path_ / name, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) fail("write", path_ / name, {errno, std::generic_category()});
}

std::string TemporaryFolder::read(const std::filesystem::path& name) const {
  std::ifstream file(path_ / name, std::ios::binary);
  if (!file) fail("read", path_ / name, {errno, std::generic_category()});
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace shoal::detail
