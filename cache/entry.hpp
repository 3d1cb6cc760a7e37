// The bytes of one entry. Numbers are unsigned and little-endian.
//
//   offset  size
//        0     8  magic: "SHOAL\r\n\x1a"
//        8     8  XXH3-64 of everything from offset 16 to the end
//       16     4  format version: 1
//       20     4  size of the label
//       24     8  size of the payload
//       32    16  key: high half, then low half
//       48        label, then payload, then the end of the file
//
// Every later version must keep the first 20 bytes as they are, so that a reader can tell an entry that is
// too new for it from a damaged one.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "disk_cache.hpp"

namespace shoal::cache {

/// Far above any kernel, and low enough that a stray file cannot exhaust memory.
constexpr std::size_t max_entry_bytes = std::size_t{16} << 20;

enum class Health { sound, damaged, later_format };

struct Entry {
  Key key = {};
  std::string_view label = {};
  std::string_view payload = {};
};

struct Decoded {
  Health health = Health::damaged;
  Entry entry = {};  ///< Empty unless sound. It points into the bytes that were decoded.
};

std::string encode(const Entry& entry);

/// Takes any bytes at all.
Decoded decode(std::string_view bytes);

}  // namespace shoal::cache
