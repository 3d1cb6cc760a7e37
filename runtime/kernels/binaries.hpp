// Compiled kernels: from the disk caches where they have them, else from the compiler.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <shoal/error.hpp>
#include <shoal/plan.hpp>

#include "disk_cache.hpp"
#include "headers.hpp"
#include "kernels/compiler.hpp"
#include "kernels/settings.hpp"

namespace shoal::detail {

struct Binary {
  std::string bytes;
  Origin origin = Origin::compiler;
  std::string story = {};            // where it came from and why, for a log
  std::error_code store_error = {};  // if it was compiled, and could not be kept
};

class Binaries {
 public:
  explicit Binaries(const Settings& settings,
                    std::span<const templates::Header> headers = templates::headers());

  /// The problem's text, and the tuning file that chose its source, serve only labels and messages. Throws
  /// Error::Kind::cache_miss in cache-only mode.
  [[nodiscard]] Binary obtain(const Compiler& compiler, const generator::Source& source,
                              std::string_view problem, std::string_view tuning = {}) const;

 private:
  struct Request;

  [[nodiscard]] std::optional<Binary> find(Request& request, const std::vector<std::string>& versions) const;
  [[nodiscard]] Binary compile(const Request& request, const std::string& version) const;
  [[nodiscard]] std::string absence(const Request& request) const;
  [[nodiscard]] Error forbidden(const Request& request, std::string_view tuning) const;

  std::vector<cache::Folder> folders_;  // in the order of the search; only the last can be writable
  std::span<const templates::Header> headers_;
  bool cache_only_;
};

}  // namespace shoal::detail
