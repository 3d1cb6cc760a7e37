#include "team/tiles.hpp"

#include <algorithm>

#include "rounding.hpp"

namespace shoal::generator {
namespace {

constexpr int bank_row_bytes = 128;

// A tile keeps the order of its operand's layout, so that the block's copy meets no bank conflict. The
// padding is for the teams, whose lanes each read another row of one column.
class Planner {
 public:
  explicit Planner(const TeamConfig& config) : config_(config) {}

  std::optional<Tile> place(const Layout& layout, int rows, int columns, int bytes, bool transposed = false) {
    const Layout::Kind kind = layout.kind();
    // These already coalesce: all teams read one address, or neighbouring threads read neighbouring systems.
    if (kind == Layout::Kind::shared) return {};
    if (config_.lanes == 1 && kind == Layout::Kind::interleaved) return {};

    const int systems = config_.systems_per_block();
    Tile tile{.offset = used_};
    int elements = 0;
    if (kind == Layout::Kind::interleaved) {
      tile.system = 1;
      tile.row = odd_multiple(systems, std::max(1, bank_row_bytes / bytes / config_.lanes));
      tile.column = rows * tile.row;
      elements = columns * tile.column;
    } else {
      const bool by_rows = kind == Layout::Kind::row_major;
      const int inner = by_rows ? columns : rows;
      const int outer = by_rows ? rows : columns;
      const bool lanes_cross_lines = config_.lanes > 1 && by_rows != transposed;
      const int line = lanes_cross_lines ? inner | 1 : inner;
      tile.row = by_rows ? line : 1;
      tile.column = by_rows ? 1 : line;
      tile.system = odd_multiple(outer * line, std::min(config_.lanes, bank_row_bytes / bytes));
      elements = systems * tile.system;
    }
    used_ += round_up(elements * bytes, 16);
    return tile;
  }

  Tile place_bytes(int count) {
    const Tile tile{.offset = used_, .system = odd_multiple(count, 4), .row = 1};
    used_ += round_up(config_.systems_per_block() * tile.system, 16);
    return tile;
  }

  [[nodiscard]] int used() const { return used_; }

 private:
  TeamConfig config_;
  int used_ = 0;
};

}  // namespace

Tiles plan_tiles(const TeamNeeds& team, const TeamConfig& config) {
  const Problem& problem = team.problem;
  const int n = team.n;
  const int bytes = team.bytes();
  Planner planner(config);
  Tiles tiles;
  const TeamScratch scratch = team.scratch(config.lanes);
  const int columns = n + scratch.further_columns;
  const bool moves_matrix = !assembles(problem) || team.writes_factors() || team.inverts();
  if (config.staging == Staging::all && moves_matrix)
    tiles.a = planner.place(team.factor_layout(), team.rows, columns, bytes, team.op != Op::none);
  if (scratch.work)
    tiles.work = tiles.a ? tiles.a : planner.place(Layout::column_major(), team.rows, columns, bytes);
  if (scratch.marks) tiles.marks = planner.place_bytes(team.rows);
  if (config.staging != Staging::none) {
    if (team.has_pivots) tiles.pivots = planner.place(team.pivot_layout(), n, 1, sizeof(std::int32_t));
    if (team.solves() && !(problem[field::rhs] && problem[field::consume])) {
      const int width = team.rhs_width();
      if (!problem[field::rhs] || team.x == team.b) tiles.b = planner.place(team.b, team.rows, width, bytes);
      tiles.x = team.x == team.b ? tiles.b : planner.place(team.x, team.rows, width, bytes);
    }
  }
  if (team.inverts() && config.staging == Staging::all)
    tiles.x = team.x == team.a ? tiles.a : planner.place(team.x, n, n, bytes);
  for (const Shape& shape : team.outputs) {
    std::optional<Tile>& tile = tiles.outputs.emplace_back();
    if (config.staging == Staging::none || (config.staging == Staging::vectors && shape.columns > 1))
      continue;
    const bool in_place = tiles.a && !team.transposes_a && shape.may_be == "a" && shape.layout == team.a;
    tile = in_place ? tiles.a
                    : planner.place(shape.layout, static_cast<int>(shape.rows),
                                    static_cast<int>(shape.columns), element_bytes(shape.element));
  }
  tiles.bytes = planner.used();
  return tiles;
}

}  // namespace shoal::generator
