#include "team/in_team.hpp"

#include <algorithm>
#include <bit>

#include "emit/spelling.hpp"

namespace shoal::generator {
namespace {

// Those that a team would not read and write in whole sectors.
bool vectors_gain_from_staging(const TeamNeeds& team, int lanes) {
  if (team.streams) return false;
  if (lanes == 1) return team.rows > 1 && (team.rows > 3 || team.nrhs > 1);
  const auto scattered = [&](const Layout& layout) {
    return (layout.kind() == Layout::Kind::interleaved && lanes > 4) ||
           (layout.kind() == Layout::Kind::row_major && team.nrhs > 1);
  };
  return scattered(team.b) || scattered(team.x);
}

int best_threads(const TeamNeeds& team, int lanes) {
  // A block of one warp lets the compiler spend registers on more loads in flight.
  if (team.streams) return team.interleaved() ? 64 : 32;
  // Enough systems to fill a line of each of an interleaved matrix's entries.
  if (team.interleaved()) return std::clamp(128 / team.bytes() * lanes, 128, 256);
  return team.matrix_bytes() <= 128 ? 128 : team.usual_threads(lanes);
}

// Large blocks serve only to fill the lines of an interleaved operand, or to cut the count of tiny blocks.
int most_threads(const TeamNeeds& team) {
  if (team.streams && !team.interleaved()) return 128;
  return team.rows <= 8 || team.any_interleaved() ? 256 : 64;
}

std::vector<int> widths_worth_timing(const TeamNeeds& team) {
  if (team.streams)
    return !team.interleaved() ? std::vector{32} : team.n <= 64 ? std::vector{4, 8} : std::vector{8, 16};
  std::vector<int> found;
  const int widest = std::clamp(static_cast<int>(std::bit_ceil(static_cast<unsigned>(team.rows))), 2, 32);
  for (int lanes = 2; lanes <= widest; lanes *= 2) {
    if (lanes < widest && team.data_registers(lanes) > 200) continue;
    found.push_back(lanes);
    // A wider team would only shuffle more.
    if (team.data_registers(lanes) <= 40) break;
  }
  for (const int lanes : team.odd_widths()) {
    if (team.data_registers(lanes) <= 200) found.push_back(lanes);
  }
  return found;
}

bool tiles_fit(const TeamNeeds& team, const TeamConfig& config) {
  return plan_tiles(team, config).bytes <= max_shared_bytes;
}

}  // namespace

int InTeam::limit(const Problem& problem) const {
  if (algorithm() != Algorithm::registers) return needs(problem)->thread_limit;
  // Only a block pads.
  return problem[field::mixed] ? last_exact_order : needs(problem)->lanes_limit;
}

bool InTeam::prefers(const Problem& problem, const Target& target) const {
  const auto team = needs(problem);
  return algorithm() == Algorithm::registers ? team->beats_block(target) : team->quick_in_thread();
}

std::string_view InTeam::reason() const {
  return algorithm() == Algorithm::registers
             ? "The system is too large to be quick in one thread."
             : "The system fits one thread's registers, where it needs no shuffles.";
}

Choice InTeam::choose(const Problem& problem, const Target& target) const {
  const auto team = needs(problem);
  TeamConfig config{.algorithm = algorithm()};
  std::string why(problem[field::algorithm] == algorithm() ? "The algorithm was asked for." : reason());
  if (algorithm() == Algorithm::registers) {
    for (config.lanes = 2; config.lanes < 32 && !team->lanes_suffice(config.lanes);) config.lanes *= 2;
  }
  team->refine(config);
  if (config.lanes > 1 && target.has_little_fp64() && real_bytes(team->type) == 8 &&
      team->spare_arithmetic(config)) {
    why += fmt::format(" The card has little FP64, and {} lanes issue the least of it.", config.lanes);
  } else if (config.lanes > 1) {
    why +=
        fmt::format(" {} lanes are the fewest that leave room for enough warps, with {} of its rows in each.",
                    config.lanes, team->slots(config.lanes));
  }
  if (team->streams) {
    why = fmt::format("{} lanes hold the right-hand sides, and stream the factors past them.", config.lanes);
  } else {
    why += fmt::format(" Its entries take {} registers a thread.", team->data_registers(config.lanes));
  }

  if (team->stages_matrix(config.lanes)) {
    config.staging = Staging::all;
    why += " The operands are staged through shared memory, so that accesses to global memory coalesce.";
  } else {
    config.staging = vectors_gain_from_staging(*team, config.lanes) ? Staging::vectors : Staging::none;
    why += assembles(problem) ? " The matrix is assembled in the registers."
                              : " The matrix is read in place, as staging it would gain nothing.";
  }
  config.threads = best_threads(*team, config.lanes);
  while (config.threads > 32 && !tiles_fit(*team, config)) config.threads /= 2;
  if (!tiles_fit(*team, config)) config.staging = Staging::none;
  return {config, why};
}

std::vector<Config> InTeam::candidates(const Problem& problem, const Target& /*target*/) const {
  const auto team = needs(problem);
  std::vector<Config> found;
  for (const int lanes : algorithm() == Algorithm::registers ? widths_worth_timing(*team) : std::vector{1}) {
    TeamConfig config{.algorithm = algorithm(), .lanes = lanes};
    team->refine(config);
    for (const Staging staging : {Staging::none, Staging::vectors, Staging::all}) {
      if (team->streams && staging != Staging::none) break;
      config.staging = staging;
      for (config.threads = 32; config.threads <= most_threads(*team); config.threads *= 2) {
        if (!tiles_fit(*team, config)) continue;
        found.emplace_back(config);
        if (config.threads > 32 || staging == Staging::vectors) continue;
        for (const TeamConfig& other : team->variations(config)) found.emplace_back(other);
      }
    }
  }
  return found;
}

Source InTeam::emit(const Problem& problem, const Config& config) const {
  const auto team = needs(problem);
  const auto& own = std::get<TeamConfig>(config);
  const Tiles tiles = plan_tiles(*team, own);
  const BySystems sharing{.systems = own.systems_per_block(),
                          .resident = team->shares_matrix(),
                          .slice_columns = team->may_slice() ? 4 * max_panel : 0};
  Draft draft{.headers = {team->header},
              .function = std::string(problem.operation().name),
              .members = team_members(*team, own, tiles),
              .entry = {.name = {}, .threads = own.threads, .shared_bytes = tiles.bytes, .sharing = sharing}};
  // Staged copies already overlap.
  if (own.staging != Staging::all) add_prefetch(*team, draft);
  return write_source(problem, {draft});
}

std::string team_members(const TeamNeeds& needs, const TeamConfig& config, const Tiles& tiles) {
  std::string text = dense_members(needs, tiles) + constant("int threads", config.threads) +
                     constant("int lanes", config.lanes);
  if (needs.solves()) text += constant("int rhs_width", needs.rhs_width());
  if (config.lanes > 1)
    text += constant("int steps_per_loop", config.steps_per_loop) + constant("bool retires", config.retires);
  return text + constant("bool any_staged", tiles.any_staged()) + tile_struct("Work", tiles.work) +
         tile_struct("Marks", tiles.marks) + needs.constants_for(config);
}

}  // namespace shoal::generator
