#include "entry.hpp"

#include <xxhash.h>

#include <cstdint>

namespace shoal::cache {
namespace {

constexpr std::string_view magic = "SHOAL\r\n\x1a";
constexpr std::uint64_t format_version = 1;

struct Field {
  std::size_t offset;
  std::size_t size;

  [[nodiscard]] constexpr std::size_t end() const { return offset + size; }

  [[nodiscard]] std::uint64_t read(std::string_view bytes) const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      value |= std::uint64_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
    }
    return value;
  }

  void write(std::string& bytes, std::uint64_t value) const {
    for (std::size_t i = 0; i < size; ++i) bytes[offset + i] = static_cast<char>(value >> (8 * i));
  }
};

constexpr Field checksum{8, 8};
constexpr Field version{16, 4};
constexpr Field label_size{20, 4};
constexpr Field payload_size{24, 8};
constexpr Field key_high{32, 8};
constexpr Field key_low{40, 8};
constexpr std::size_t header_size = key_low.end();

std::uint64_t checksum_of(std::string_view bytes) {
  bytes.remove_prefix(checksum.end());
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

std::string encode(const Entry& entry) {
  std::string bytes(magic);
  bytes.resize(header_size);
  bytes.append(entry.label).append(entry.payload);
  version.write(bytes, format_version);
  label_size.write(bytes, entry.label.size());
  payload_size.write(bytes, entry.payload.size());
  key_high.write(bytes, entry.key.high);
  key_low.write(bytes, entry.key.low);
  checksum.write(bytes, checksum_of(bytes));
  return bytes;
}

Decoded decode(std::string_view bytes) {
  if (bytes.size() < version.end() || !bytes.starts_with(magic)) return {};
  if (checksum.read(bytes) != checksum_of(bytes)) return {};
  if (version.read(bytes) > format_version) return {.health = Health::later_format};
  if (version.read(bytes) != format_version || bytes.size() < header_size) return {};

  const std::string_view body = bytes.substr(header_size);
  const std::uint64_t split = label_size.read(bytes);
  if (split > body.size() || payload_size.read(bytes) != body.size() - split) return {};
  return {.health = Health::sound,
          .entry = {.key = {.high = key_high.read(bytes), .low = key_low.read(bytes)},
                    .label = body.substr(0, split),
                    .payload = body.substr(split)}};
}

}  // namespace shoal::cache
