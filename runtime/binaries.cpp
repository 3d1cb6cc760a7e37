// The compiler's version is part of a kernel's key, so an upgrade compiles afresh. Only where nothing can be
// compiled, in cache-only mode or with no compiler, does a kernel from another version serve.
#include "binaries.hpp"

#include <array>
#include <chrono>

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "headers.hpp"

namespace shoal::detail {
namespace {

cache::Key templates_key() {
  std::vector<std::string_view> parts;
  for (const templates::Header& header : templates::headers())
    parts.insert(parts.end(), {header.name, header.text});
  return cache::Key::of(parts);
}

}  // namespace

struct Binaries::Request {
  const Compiler& compiler;
  const generator::Source& source;
  std::string_view problem;

  [[nodiscard]] cache::Key key(std::string_view version) const {
    static const cache::Key templates = templates_key();
    return cache::Key::of(std::array<std::string_view, 5>{source.text, templates.hex(), compiler.device(),
                                                          compiler.settings(), version});
  }
};

Binaries::Binaries(const Settings& settings) : cache_only_(settings.cache_only) {
  for (const std::filesystem::path& path : settings.read_only_caches)
    folders_.push_back(cache::Folder::read_only(path));
  if (settings.cache_dir) folders_.emplace_back(*settings.cache_dir);
}

Binary Binaries::obtain(const Compiler& compiler, const generator::Source& source,
                        std::string_view problem) const {
  const Request request{compiler, source, problem};
  if (cache_only_) {
    if (auto binary = find(request, compiler.usable_versions())) return std::move(*binary);
    throw Error(
        Error::Kind::cache_miss,
        fmt::format(
            "cache-only mode forbids compiling '{0}' for {1}, and {2}. Run: shoal warm --arch {1} '{0}'",
            problem, compiler.device(), absence()));
  }
  std::string version;
  try {
    version = compiler.version();
  } catch (const Error&) {
    if (auto binary = find(request, compiler.usable_versions())) return std::move(*binary);
    throw;
  }
  auto binary = find(request, {version});
  return binary ? std::move(*binary) : compile(request, version);
}

std::optional<Binary> Binaries::find(const Request& request, const std::vector<std::string>& versions) const {
  for (const cache::Folder& folder : folders_) {
    for (const std::string& version : versions) {
      if (auto bytes = folder.load(request.key(version))) {
        return Binary{.bytes = std::move(*bytes),
                      .origin = Origin::disk,
                      .story = fmt::format("read '{}' for {}, made by {}, from {}", request.problem,
                                           request.compiler.device(), version, folder.path().string())};
      }
    }
  }
  return {};
}

Binary Binaries::compile(const Request& request, const std::string& version) const {
  const auto start = std::chrono::steady_clock::now();
  Binary binary{.bytes = request.compiler.compile(request.source)};
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  binary.story = fmt::format("compiled '{}' for {} with {} in {:.0f} ms, as {}", request.problem,
                             request.compiler.device(), version, taken.count(), absence());
  if (folders_.empty() || !folders_.back().writable()) {
    binary.store_error = std::make_error_code(std::errc::no_such_file_or_directory);
    binary.story += "; it was not stored, as no writable cache folder is set";
    return binary;
  }
  const std::string label = fmt::format("{} | {} | {}", request.problem, request.compiler.device(), version);
  binary.store_error = folders_.back().store(request.key(version), label, binary.bytes);
  if (binary.store_error) binary.story += "; it could not be stored: " + binary.store_error.message();
  return binary;
}

std::string Binaries::absence() const {
  std::vector<std::string> paths;
  for (const cache::Folder& folder : folders_) paths.push_back(folder.path().string());
  if (paths.empty()) return "no cache folder is set";
  return fmt::format("there is no sound entry for it in {}", fmt::join(paths, " or "));
}

}  // namespace shoal::detail
