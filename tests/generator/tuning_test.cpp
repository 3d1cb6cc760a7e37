#include <doctest/doctest.h>

#include <set>

#include "errors.hpp"
#include "problem/text.hpp"
#include "tuning/decide.hpp"

namespace shoal::generator {
namespace {

using namespace std::string_literals;

constexpr Target hopper{.sm = 90};

Tuning table_of(const std::string& name, const std::vector<TuningEntry>& entries) {
  Tuning table(name, "");
  for (const TuningEntry& entry : entries) table.set(entry);
  return {name, table.text()};
}

bool says(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("every shipped entry is a current candidate for a GPU, and the only one for its problem") {
  CHECK(shipped_tuning().text().starts_with("# shoal tuning 1\n"));
  std::set<std::string> seen;
  for (const TuningEntry& entry : shipped_tuning().entries()) {
    INFO(entry.device, " | ", entry.problem);
    CHECK(fault_of(entry).value_or("") == "");
    CHECK(entry.device != host_device);
    CHECK(seen.insert(entry.device + entry.problem).second);
  }
}

TEST_CASE("a tuning table reads the same however an editor saved it") {
  const std::vector<TuningEntry> entries{{"sm_90", "gesv f64 n=3", "one a=1", "Why"}};
  for (const char* text :
       {"# shoal tuning 1\nsm_90 | gesv f64 n=3 | one a=1  # Why\n",
        "\xef\xbb\xbf# Shoal Tuning 1\r\n\r\nSM_90 | GESV F64 N=3 | One A=1 # Why\r\n",
        "\n #shoal  tuning 1 \r# shoal tuning notes\r\tsm_90|gesv \t f64 n=3|one  a=1#Why"}) {
    CAPTURE(text);
    CHECK(Tuning("t", text).entries() == entries);
    CHECK(Tuning("t", text).find("sm_90", "gesv f64 n=3") == entries[0]);
  }
}

TEST_CASE("what is not a tuning table of this version is refused, with its line") {
  const auto refused = [](const std::string& text, const std::vector<std::string>& parts) {
    test::check_refused(parts, [&] { return Tuning("t", text); });
  };
  refused("gesv f64 n=3\n", {"t:1:", "starts with '# shoal tuning 1'"});
  refused("# shoal tuning 2\n", {"t:1:", "version is 2"});
  refused("# shoal tuning 1\r\n# shoal tuning 1.5\r\n", {"t:2:", "version is 1.5"});
  refused("\xff\xfe#\0 \0"s, {"t:1:", "UTF-16"});
  for (const char* line : {"a | b", "a | b | c | d", "a | | c", "a | b | # c"})
    refused("# shoal tuning 1\n\n"s + line, {"t:3:", "three fields"});
}

TEST_CASE("setting an entry keeps every other line, even one that this release cannot use") {
  const std::string kept =
      "# shoal tuning 1\n# Mine\nsm_90 | potrf f16 n=3 | new\n\nsm_80 | gesv f64 n=3 | a\n";
  Tuning table("t", kept + "sm_90 | gesv f64 n=3 | b  # old\nsm_90 | gesv f64 n=32 | c\n");
  table.set({"sm_90", "gesv f64 n=3", "d"});
  table.set({"host", "gesv f64 n=3", "e", "new"});
  CHECK(table.text() ==
        kept + "sm_90 | gesv f64 n=3 | d\nsm_90 | gesv f64 n=32 | c\nhost | gesv f64 n=3 | e  # new\n");
  CHECK(Tuning("t", table.text() + kept + "sm_90 | gesv f64 n=3 | f").find("sm_90", "gesv f64 n=3")->config ==
        "f");
}

TEST_CASE("the user's tuning decides, then the shipped table, then the formula") {
  const Problem problem = parse_problem("gesv f64 n=6");
  const std::vector<Config> all = candidates(problem, hopper);
  const auto naming = [&](const std::string& name, const std::string& config) {
    return table_of(name, {{"sm_90", "gesv f64 n=6", config}});
  };
  const Tuning shipped = naming("shipped", to_text(all.at(1)));
  const Tuning mine = naming("mine", to_text(all.at(2)));
  const Tuning stale = naming("old", to_text(all.at(2)) + " gone=1");

  const Decision tuned = decide(problem, hopper, "sm_90", {{stale, mine, shipped}, &shipped});
  CHECK(tuned.config == all[2]);
  CHECK(tuned.stored == mine.entries()[0]);
  CHECK(says(tuned.reason, "in mine"));
  CHECK(says(tuned.reason, "in old is ignored"));

  const Decision on_host = decide(problem, hopper, host_device, {{mine}, &shipped});
  CHECK(on_host.config == all[1]);
  CHECK(!on_host.stored);

  const Decision fallen_back = decide(problem, hopper, "sm_90", {{stale}, &stale});
  CHECK(fallen_back.config == all[0]);
  CHECK(says(fallen_back.ignored, "gone=1"));
  CHECK(decide(problem, {.sm = 80}, "sm_80", {{mine}, &shipped}).reason ==
        choose(problem, {.sm = 80}).reason);
}

TEST_CASE("large counts of right-hand sides share an entry, and no other problems do") {
  const Problem many = parse_problem("getrs f32 n=6 nrhs=1000 b=row-major:2000");
  const Config config = candidates(many, hopper).back();
  const TuningEntry entry{"sm_90", tuning_key(many), to_text(config)};
  const Tunings tunings{{table_of("mine", {entry})}};
  const auto uses_it = [&](const char* text) {
    return decide(parse_problem(text), hopper, "sm_90", tunings).stored.has_value();
  };
  CHECK(!uses_it("getrs f32 n=6 nrhs=2000 b=row-major:2000"));
  CHECK(uses_it("getrs f32 n=6 nrhs=100 b=row-major:2000"));
  CHECK(!uses_it("getrs f32 n=6 nrhs=2 b=row-major:2000"));
  CHECK(!fault_of(entry));
  CHECK(says(*fault_of({"sm_90", to_text(many), entry.config}), entry.problem));
  CHECK(says(*fault_of({"hopper", entry.problem, entry.config}), "not an architecture"));
}

}  // namespace
}  // namespace shoal::generator
