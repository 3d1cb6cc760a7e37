#include <doctest/doctest.h>

#include <random>
#include <vector>

#include "entry.hpp"
#include "support.hpp"

namespace shoal::test {
namespace {

using cache::decode;
using cache::Health;

std::string sample() { return cache::encode({.key = key(1), .label = "gesv f64 n=3", .payload = "code"}); }

std::string random_bytes(std::mt19937& random, std::size_t longest) {
  std::string bytes(random() % (longest + 1), '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

TEST_CASE("a key depends on where its parts end") {
  const std::vector<std::vector<std::string_view>> splits = {{},         {""},       {"", ""},   {"ab"},
                                                             {"a", "b"}, {"b", "a"}, {"ab", ""}, {"", "ab"}};
  std::set<cache::Key> keys;
  for (const auto& parts : splits) keys.insert(cache::Key::of(parts));
  CHECK(keys.size() == splits.size());
}

TEST_CASE("an entry has the documented layout") {
  using namespace std::string_literals;
  const std::string expected =
      "SHOAL\r\n\x1a"
      "checksum"
      "\1\0\0\0"
      "\2\0\0\0"
      "\3\0\0\0\0\0\0\0"
      "\4\0\0\0\0\0\0\0"
      "\6\5\0\0\0\0\0\0"
      "abxyz"s;
  CHECK(cache::encode({.key = {.high = 4, .low = 0x506}, .label = "ab", .payload = "xyz"}) ==
        resealed(expected));
}

TEST_CASE("any label and payload survive encoding") {
  std::mt19937 random(1);
  for (int i = 0; i < 500; ++i) {
    const std::string label = random_bytes(random, 20);
    const std::string code = random_bytes(random, 600);
    const std::string bytes = cache::encode({.key = key(i), .label = label, .payload = code});
    const cache::Decoded decoded = decode(bytes);
    REQUIRE(decoded.health == Health::sound);
    REQUIRE((decoded.entry.key == key(i) && decoded.entry.label == label && decoded.entry.payload == code));
  }
}

TEST_CASE("every truncation and every flipped bit is damage, and so is a trailing byte") {
  const std::string bytes = sample();
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    REQUIRE(decode(bytes.substr(0, size)).health == Health::damaged);
  }
  for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
    std::string flipped = bytes;
    flipped[bit / 8] ^= static_cast<char>(1 << bit % 8);
    REQUIRE(decode(flipped).health == Health::damaged);
  }
  CHECK(decode(bytes + '\0').health == Health::damaged);
}

TEST_CASE("a later format is recognised and not read") {
  const std::string bytes = in_later_format(sample());
  CHECK(decode(bytes).health == Health::later_format);
  CHECK(decode(bytes).entry.payload.empty());
}

TEST_CASE("under a right checksum, only bytes that encode would write are sound") {
  std::mt19937 random(2);
  std::set<Health> seen;
  for (int i = 0; i < 20'000; ++i) {
    std::string bytes = sample();
    if (random() % 2 == 0) bytes.resize(17 + random() % 64);
    bytes[16 + random() % (bytes.size() - 16)] =
        static_cast<char>(random() % 2 == 0 ? random() : random() % 20);
    bytes = resealed(bytes);
    const cache::Decoded decoded = decode(bytes);
    seen.insert(decoded.health);
    if (decoded.health == Health::sound) REQUIRE(cache::encode(decoded.entry) == bytes);
  }
  CHECK(seen.size() == 3);
}

}  // namespace
}  // namespace shoal::test
