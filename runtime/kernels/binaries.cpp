// The compiler's version is part of a kernel's key, so an upgrade compiles afresh. Only where nothing can be
// compiled, in cache-only mode or with no compiler, does a kernel from another version serve.
#include "kernels/binaries.hpp"

#include <array>
#include <chrono>

#include <fmt/format.h>

#include <shoal/error.hpp>

#include "problem/text.hpp"
#include "words.hpp"

namespace shoal::detail {
namespace {

cache::Key key_of(const std::vector<templates::Header>& headers) {
  std::vector<std::string_view> parts;
  for (const templates::Header& header : headers) parts.insert(parts.end(), {header.name, header.text});
  return cache::Key::of(parts);
}

std::string for_the_shell(std::string_view word) {
  return fmt::format("'{}'", fmt::join(generator::split(word, "'"), R"('\'')"));
}

}  // namespace

struct Binaries::Request {
  const Compiler& compiler;
  const generator::Source& source;
  cache::Key headers;  // of those that the source includes
  std::string_view whole_problem;
  std::string problem;
  std::vector<std::error_code> obstacles;  // why each folder could not be read

  [[nodiscard]] cache::Key key(std::string_view version) const {
    return cache::Key::of(std::array<std::string_view, 5>{source.text, headers.hex(), compiler.device(),
                                                          compiler.settings(), version});
  }
};

Binaries::Binaries(const Settings& settings, std::span<const templates::Header> headers)
    : headers_(headers), cache_only_(settings.cache_only) {
  for (const std::filesystem::path& path : settings.read_only_caches)
    folders_.push_back(cache::Folder::read_only(path));
  if (settings.cache_dir) folders_.emplace_back(*settings.cache_dir);
}

Binary Binaries::obtain(const Compiler& compiler, const generator::Source& source, std::string_view problem,
                        std::string_view tuning) const {
  Request request{compiler,
                  source,
                  key_of(templates::included_by(source.text, headers_)),
                  problem,
                  generator::abbreviated(problem),
                  std::vector<std::error_code>(folders_.size())};
  if (cache_only_) {
    if (auto binary = find(request, compiler.usable_versions())) return std::move(*binary);
    throw forbidden(request, tuning);
  }
  if (const auto likely = compiler.likely_version()) {
    if (auto binary = find(request, {*likely})) return std::move(*binary);
  }
  try {
    const std::string version = compiler.version();
    auto binary = find(request, {version});
    return binary ? std::move(*binary) : compile(request, version);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::unavailable) throw;
    if (auto binary = find(request, compiler.usable_versions())) return std::move(*binary);
    throw;
  }
}

std::optional<Binary> Binaries::find(Request& request, const std::vector<std::string>& versions) const {
  for (std::size_t i = 0; i < folders_.size(); ++i) {
    const cache::Folder& folder = folders_[i];
    for (const std::string& version : versions) {
      if (auto bytes = folder.load(request.key(version), &request.obstacles[i])) {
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
                             request.compiler.device(), version, taken.count(), absence(request));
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

std::string Binaries::absence(const Request& request) const {
  std::vector<std::string> paths;
  for (std::size_t i = 0; i < folders_.size(); ++i) {
    paths.push_back(folders_[i].path().string());
    if (request.obstacles[i]) paths.back() += fmt::format(" ({})", request.obstacles[i].message());
  }
  if (paths.empty()) return "no cache folder is set";
  return fmt::format("there is no sound entry for it in {}", fmt::join(paths, " or "));
}

Error Binaries::forbidden(const Request& request, std::string_view tuning) const {
  const std::string device = request.compiler.device();
  std::string command = fmt::format("shoal warm --arch {} '{}'", device, request.whole_problem);
  if (!folders_.empty()) command += " --dir " + for_the_shell(folders_.back().path().string());
  if (!tuning.empty()) command = fmt::format("SHOAL_TUNING={} {}", for_the_shell(tuning), command);
  const std::string needs = request.compiler.warming_needs();
  return {Error::Kind::cache_miss,
          fmt::format("cache-only mode forbids compiling '{}' for {}{}, and {}. Run{}: {}", request.problem,
                      device, tuning.empty() ? "" : fmt::format(" as {} tunes it", tuning), absence(request),
                      needs.empty() ? "" : ", with " + needs, command)};
}

}  // namespace shoal::detail
