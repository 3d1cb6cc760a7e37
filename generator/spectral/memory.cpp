#include "spectral/memory.hpp"

#include <algorithm>

#include "block/regions.hpp"
#include "emit/spelling.hpp"

namespace shoal::generator {
namespace {

int parts_of(const GroupNeeds& needs) { return is_complex(needs.type) ? 2 : 1; }

}  // namespace

// The fewest instructions for a rotation: four for each row, and about two for each lane to read it.
Crew crew_for(const GroupNeeds& needs, int most_registers) {
  const int words = real_bytes(needs.type) / 4;
  const int room = most_registers - 32 - 8 * words;
  const int held = std::min(needs.n, room / words);
  Crew best;
  int least = 0;
  // Each crew has a ring of its own, so long rings need large crews.
  for (int lanes = 32; lanes >= std::max(8 / words, needs.n / 4); lanes /= 2) {
    for (int slots = 1; slots * held * words <= room && slots * held <= std::max(held, 80); ++slots) {
      const auto jobs = [&](int rows) { return divide_up(rows * parts_of(needs), lanes * slots); };
      const int cost = (jobs(needs.rows) + (needs.two_sided ? jobs(needs.n) : 0)) * lanes * (4 * slots + 2);
      if (least != 0 && cost >= least) continue;
      least = cost;
      best = {lanes, slots, needs.n - held, slots * held * words};
    }
  }
  return best;
}

GroupMemory plan_group_memory(const GroupNeeds& needs, const Grouping& grouping) {
  const int n = needs.n;
  const int bytes = needs.bytes();
  const int real = real_bytes(needs.type);
  const int sides = needs.sides();
  const int grid = grouping.down * grouping.across;
  const int widest = std::max(grouping.down, grouping.across);
  const Crew crew = crew_for(needs, grouping.registers);
  const int chunk_bytes = chunk_turns * 2 * real;

  // A reduction's Scratch and the near columns of its patches, and later in the same place the rings.
  const int line = std::max({round_up(needs.rows, grouping.down), round_up(n, grouping.across), n + 1});
  const int sum_lines = needs.two_sided ? divide_up(grid, 32) : 1;
  const int phases = std::max(1, is_complex(needs.type) ? sides * n : 0);
  const auto packed = [&](int side, int rows) { return side < sides ? n * rows - n * (n - 1) / 2 : 0; };
  const int kept = grouping.reflections_on_chip ? packed(0, needs.rows) + packed(1, n) : 0;
  const int scratch =
      odd_multiple(2 * round_up(widest * real + line * bytes, 16) +
                       (std::max(kept, 1) + sum_lines * line + phases) * bytes + divide_up(grid, 32) * 4,
                   std::clamp(widest * bytes, 16, 128));
  const int near_offset = grouping.threads / grid * scratch;
  const int column_bytes = divide_up(needs.rows, grouping.down) * grouping.threads * bytes;
  const int sweep = divide_up(n, chunk_turns);
  const int ring = sides == 0 ? 0 : (grouping.ring_chunks + sweep - 1) * chunk_bytes + 16;
  const RegionPlan regions = lay_out({{"Work", std::max(near_offset + grouping.near_columns * column_bytes,
                                                        grouping.threads / crew.lanes * ring)},
                                      {"Progresses", 32 * grouping.group, 8},
                                      elements("Bands", real_type(needs.type), grouping.group * (2 * n + 1)),
                                      array_of<char>("Orders", 2 * grouping.group * n),
                                      array_of<int>("SlotNumber", 1),
                                      votes("Votes", grouping.threads)},
                                     0);

  const auto ld = [&](int side, int rows) {
    const int of_crews = round_up(rows * parts_of(needs), crew.lanes * crew.slots) / parts_of(needs);
    return side < sides ? std::max(round_up(rows, grouping.down), of_crews) : 0;
  };
  const int bases = round_up((ld(0, needs.rows) + ld(1, n)) * n * bytes, 128);
  const int system = round_up(bases + sides * grouping.log_chunks * chunk_bytes, 128);
  const int far_columns = grouping.in_registers ? 0 : divide_up(n, grouping.across) - grouping.near_columns;

  return {.members = constant("int crew", crew.lanes) + constant("int crew_slots", crew.slots) +
                     constant("int columns_outside", crew.columns_outside) +
                     constant("int ring_chunks", grouping.ring_chunks) + constant("int line", line) +
                     constant("int near_offset", near_offset) + constant("int kept_entries", kept) +
                     constant("int sum_lines", sum_lines) + constant("int scratch_bytes", scratch) +
                     constant("int left_ld", ld(0, needs.rows)) + constant("int right_ld", ld(1, n)) +
                     constant("int bases_bytes", bases) + constant("int system_bytes", system) +
                     regions.members,
          .shared_bytes = regions.end,
          .workspace_bytes = std::int64_t{system} * grouping.group + far_columns * column_bytes};
}

}  // namespace shoal::generator
