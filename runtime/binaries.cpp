#include "binaries.hpp"

#include <array>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "headers.hpp"

namespace shoal::detail {
namespace {

cache::Key templates_key() {
  std::vector<std::string_view> parts;
  for (const templates::Header& header : templates::headers())
    parts.insert(parts.end(), {header.name, header.text});
  return cache::Key::of(parts);
}

cache::Key key_of(const Compiler& compiler, const generator::Source& source) {
  static const cache::Key templates = templates_key();
  return cache::Key::of(std::array<std::string_view, 5>{source.text, templates.hex(), compiler.device(),
                                                        compiler.settings(), compiler.version()});
}

}  // namespace

Binaries::Binaries(const EngineOptions& options) {
  if (const auto path = options.cache_dir ? options.cache_dir : cache::default_path()) folder_.emplace(*path);
}

Binary Binaries::obtain(const Compiler& compiler, const generator::Source& source,
                        std::string_view problem) const {
  const cache::Key key = key_of(compiler, source);
  if (folder_) {
    if (auto bytes = folder_->load(key)) return {std::move(*bytes), Origin::disk};
  }
  Binary binary{compiler.compile(source), Origin::compiler};
  if (folder_) {
    std::ignore = folder_->store(
        key, fmt::format("{} | {} | {}", problem, compiler.device(), compiler.version()), binary.bytes);
  }
  return binary;
}

}  // namespace shoal::detail
