#include <fmt/format.h>
#include <xxhash.h>

#include "disk_cache.hpp"

namespace shoal::cache {

Key Key::of(std::span<const std::string_view> parts) {
  XXH3_state_t state{};
  XXH3_128bits_reset(&state);
  for (const std::string_view part : parts) {
    const std::uint64_t size = part.size();
    XXH3_128bits_update(&state, &size, sizeof size);
    if (!part.empty()) XXH3_128bits_update(&state, part.data(), part.size());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return {.high = hash.high64, .low = hash.low64};
}

std::string Key::hex() const { return fmt::format("{:016x}{:016x}", high, low); }

}  // namespace shoal::cache
