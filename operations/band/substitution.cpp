// The methods in which a thread takes one right-hand side through factors.
#include <algorithm>

#include "band/methods.hpp"
#include "emit/spelling.hpp"

namespace shoal::generator::band {
namespace {

// The rows whose loads go together.
int run_for(const Problem& problem, int most) {
  return std::clamp(128 / (words_of(problem) * (Band(problem).width() + 1)), 1, most);
}

BySystems in_turns_of(int sides) { return {.systems = sides, .resident = true, .turn_columns = sides}; }

Options substitution_options(const Problem& problem) {
  constexpr int threads = 128;
  Options options;
  for (const int run : {run_for(problem, 8), run_for(problem, 4)}) {
    options.push_back({.mapping = {Algorithm::unrolled, 1, threads, threads},
                       .text = fmt::format(" run={}", run),
                       .reason = "One thread takes each right-hand side down and up, in the memory of x.",
                       .draft = {.headers = {"band/substitution.cuh"},
                                 .function = "band_substitute",
                                 .members = constant("bool factors", false) +
                                            constant("bool on_chip", false) + constant("int run", run),
                                 .entry = {.name = {}, .sharing = in_turns_of(threads)}}});
  }
  return options;
}

Option shared_option(const Problem& problem, int sides, bool prefetches = false, bool spares_l1 = false) {
  const Band band(problem);
  const int threads = std::max(128, sides);
  const auto capacity = static_cast<int>(capacity_for(problem.n(), false));
  const int ld = capacity | 1;
  const RegionPlan plan = lay_out({elements("Tile", problem.type(), sides * ld),
                                   elements("FactorTile", problem.type(), capacity * band.factor_rows()),
                                   array_of<unsigned>("Scales", capacity),
                                   array_of<int>("PivotTile", capacity), array_of<int>("Info", 1)},
                                  0);
  const bool across = problem[field::nrhs] > 1 ? problem[field::b].kind() == Layout::Kind::row_major
                                               : systems_adjacent(problem);
  const Window window{.width = 0, .run = run_for(problem, band.width() > 5 ? 2 : 4)};
  return {.mapping = {Algorithm::block, 1, threads, sides},
          .text = fmt::format(" sides={}{}{}", sides, prefetches ? " prefetches" : "",
                              spares_l1 ? " spares_l1" : ""),
          .reason = fmt::format("Each block keeps the factors of the shared matrix, and takes {} right-hand "
                                "sides at a time through shared memory.",
                                sides),
          .draft = {.headers = {"band/shared.cuh"},
                    .function = "band_shared",
                    .members = constant("bool factors", !takes_factors(problem)) +
                               constant("bool on_chip", true) + constant("int run", run_for(problem, 16)) +
                               constant("int capacity", capacity) + constant("int tile_ld", ld) +
                               constant("bool across", across) + constant("bool spares_l1", spares_l1) +
                               constant("bool prefetches", prefetches && !problem[field::masked]) +
                               constant("int copiers", capacity > 16 ? 32 : 8) + window.members(band) +
                               plan.members,
                    .entry = {.name = {},
                              .shared_bytes = plan.end,
                              .shared_percent = spares_l1 ? std::optional(70) : std::nullopt,
                              .sharing = in_turns_of(sides)}}};
}

// Every card has room for the smallest turn.
bool shared_takes(const Problem& problem) {
  return problem[field::a].kind() == Layout::Kind::shared &&
         (takes_factors(problem) || thread_holds_window(problem)) && problem.n() <= 2048 &&
         shared_option(problem, 4).draft.entry.shared_bytes <= 64 * 1024;
}

}  // namespace

// Three blocks should fit a multiprocessor, so that one's copies overlap another's arithmetic.
Options shared_options(const Problem& problem) {
  constexpr int most_bytes = 75 * 1024;
  Options options;
  if (!shared_takes(problem)) return options;
  for (int sides = 128; sides >= 4 && options.size() < 6; sides /= 2) {
    if (shared_option(problem, sides).draft.entry.shared_bytes > most_bytes) continue;
    for (const bool prefetches : {true, false}) options.push_back(shared_option(problem, sides, prefetches));
    options.push_back(shared_option(problem, sides, true, true));
  }
  return options;
}

bool shared_is_quickest(const Problem& problem) {
  const Options options = shared_options(problem);
  return !options.empty() && options.front().mapping.systems >= 16;
}

constinit const Listed substitution_by_thread{Algorithm::unrolled, substitution_options};
constinit const Listed shared_by_block{Algorithm::block, shared_options, shared_takes, shared_is_quickest};

}  // namespace shoal::generator::band
