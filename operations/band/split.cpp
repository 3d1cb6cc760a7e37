// The method that cuts a tridiagonal system into pieces.
#include <algorithm>
#include <bit>

#include "band/methods.hpp"
#include "emit/spelling.hpp"

namespace shoal::generator::band {
namespace {

// In a piece. With more, its entries could grow further, and its factors would not fit the registers.
constexpr int most_rows = 8;

// About half of those that an H100 runs at once.
constexpr int threads_ahead = 32768;

int lanes_for(const Problem& problem) {
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(divide_up(problem.n(), most_rows))));
}

Option split_option(const Problem& problem, int lanes, int threads, bool prefetches = false) {
  const Type type = problem.type();
  const auto n = static_cast<int>(problem.n());
  const bool segmented = n > lanes * most_rows;
  const bool across = systems_adjacent(problem);
  const int rows = std::clamp(divide_up(n, lanes), 2, most_rows);
  const int systems = threads / lanes;
  const Window in_doubt{.run = problem[periodic] || words_of(problem) > 2 ? 4 : 8, .repeats = true};
  // Four more warps on a multiprocessor are worth the few registers that 8-byte elements then spill.
  Option option{
      .mapping = {Algorithm::block, lanes, threads, systems},
      .text = prefetches ? " prefetches" : "",
      .reason = fmt::format("Each system is cut into pieces of {} rows, which {} threads reduce and join{}.",
                            rows, lanes, segmented ? ", a segment at a time" : ""),
      .draft = {
          .headers = {"band/split.cuh"},
          .function = "gtsv_split",
          .members =
              constant("int lanes", lanes) + constant("int rows", rows) + constant("bool across", across) +
              constant("bool segmented", segmented) +
              constant("int ahead", prefetches && !problem[field::masked] ? threads_ahead / threads : 0) +
              in_doubt.members(Band(problem)),
          .entry = {.name = {},
                    .sharing = BySystems{.systems = systems, .slice_columns = has_many_rhs(problem) ? 1 : 0}},
          .blocks = words_of(problem) == 2 ? 512 / threads : 0}};
  const int places =
      round_up(threads + threads / 16, 16) * (10 * element_bytes(type) + 5 * static_cast<int>(sizeof(int)));
  std::vector<Region> regions{{"Pieces", places}, array_of<bool>("Stores", systems)};
  if (segmented) regions.push_back({"Segments", places});
  if (!across) regions.push_back(elements("Transit", type, threads * (rows + 1)));
  const std::int64_t kept = in_doubt.kept(Band(problem), segmented ? capacity_for(n, true) : lanes * rows);
  add_memory(option.draft, std::move(regions), kept * systems * element_bytes(type), segmented);
  return option;
}

int most_threads(const Problem& problem) { return words_of(problem) > 2 ? 256 : 512; }

// Adjacent systems must be enough to fill a sector of memory.
int least_systems(const Problem& problem) { return systems_adjacent(problem) ? 8 / words_of(problem) : 1; }

bool fits_a_block(const Problem& problem) {
  return lanes_for(problem) * least_systems(problem) <= most_threads(problem);
}

Options split_options(const Problem& problem) {
  const int lanes = lanes_for(problem);
  const int most = most_threads(problem);
  Options options;
  if (fits_a_block(problem) && systems_adjacent(problem)) {
    const int threads = std::clamp(32 * lanes, 64, most);
    options.push_back(split_option(problem, lanes, threads));
    if (threads / 2 >= std::max(64, lanes * least_systems(problem)))
      options.push_back(split_option(problem, lanes, threads / 2));
  } else if (fits_a_block(problem)) {
    const bool may_prefetch = lanes >= 8 && problem[lines] == 1 && problem[field::nrhs] == 1;
    for (const int threads : {128, 64}) {
      if (may_prefetch) options.push_back(split_option(problem, lanes, std::max(threads, lanes), true));
      options.push_back(split_option(problem, lanes, std::max(threads, lanes)));
    }
  }
  if (lanes > 128 || !fits_a_block(problem)) {
    // A second tree joins at most as many segments as a segment has pieces.
    int least = systems_adjacent(problem) ? 16 : 64;
    while (least * least < lanes) least *= 2;
    const int threads = std::min(most, least * least_systems(problem) * (systems_adjacent(problem) ? 2 : 1));
    for (const int own : {threads, std::max(least, threads / 2), std::max(least, 64)})
      options.push_back(split_option(problem, least, own));
  }
  const Options shared = shared_options(problem);
  options.insert(shared_is_quickest(problem) ? options.begin() : options.end(), shared.begin(), shared.end());
  return options;
}

// A thread for each of some adjacent systems runs at half of memory's speed, or at all of it if it holds the
// whole system. Pieces beat that while their tree is low or they are full. There are seldom enough long
// systems to fill a card with a thread for each.
bool split_is_quickest(const Problem& problem) {
  if (!systems_adjacent(problem) || shared_is_quickest(problem)) return true;
  if (!fits_a_block(problem)) return problem.n() > 4096;
  const int lanes = lanes_for(problem);
  if (thread_holds_whole(problem)) return false;
  return words_of(problem) == 1 ? lanes <= 8 : lanes <= 32 || problem.n() > 6 * std::int64_t{lanes};
}

}  // namespace

constinit const Listed tridiagonal_by_block{Algorithm::block, split_options, nullptr, split_is_quickest};

}  // namespace shoal::generator::band
