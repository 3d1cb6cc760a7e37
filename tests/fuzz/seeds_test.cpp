#include <doctest/doctest.h>

#include <filesystem>
#include <utility>

#include "parsers.hpp"
#include "scratch.hpp"

using namespace shoal;

TEST_CASE("each parser accepts its good seeds and refuses its bad ones") {
  const auto seeds = std::filesystem::read_symlink("/proc/self/exe").replace_filename("fuzz-seeds");
  for (const auto& [folder, parse] :
       {std::pair{"problem", &fuzz::problem}, std::pair{"manifest", &fuzz::manifest},
        std::pair{"npy", &fuzz::npy}, std::pair{"mtx", &fuzz::mtx}, std::pair{"entry", &fuzz::entry},
        std::pair{"tuning", &fuzz::tuning}}) {
    CHECK_FALSE(std::filesystem::is_empty(seeds / folder));
    for (const std::filesystem::path& seed : std::filesystem::directory_iterator(seeds / folder)) {
      INFO(seed.string());
      CHECK(parse(test::read_file(seed)) == seed.filename().string().starts_with("good-"));
    }
  }
}
