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
  explicit Planner(const Config& config) : config_(config) {}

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
  Config config_;
  int used_ = 0;
};

}  // namespace

Tiles plan_tiles(const Problem& problem, const Config& config) {
  const int n = static_cast<int>(problem.n);
  const int bytes = element_bytes(problem.type);
  Planner planner(config);
  Tiles tiles;
  const auto rows = static_cast<int>(problem.rows());
  const bool searches = problem.factors_by_lu() && problem.exchanges_rows() && config.lanes > 1;
  const bool needs_work = searches || (problem.factors() && problem.forms_inverse() && config.lanes > 1);
  const bool carries = searches && problem.solves() && !takes_sides_in_turn(problem);
  const int columns = n + (carries ? panel_width(problem) : 0);
  const bool moves_matrix = !problem.assembles() || problem.writes_factors() || problem.inverts();
  if (config.staging == Staging::all && moves_matrix)
    tiles.a = planner.place(factor_layout(problem), rows, columns, bytes, team_op(problem) != Op::none);
  if (needs_work) tiles.work = tiles.a ? tiles.a : planner.place(Layout::column_major(), n, columns, bytes);
  if (searches) tiles.taken = planner.place_bytes(n);
  if (config.staging != Staging::none) {
    if (problem.has_pivots()) tiles.pivots = planner.place(pivot_layout(problem), n, 1, sizeof(std::int32_t));
    if (problem.solves() && !(problem.rhs && problem.consume)) {
      const int panel = panel_width(problem);
      if (!problem.rhs || problem.x == problem.b) tiles.b = planner.place(problem.b, rows, panel, bytes);
      tiles.x = problem.x == problem.b ? tiles.b : planner.place(problem.x, rows, panel, bytes);
    }
  }
  if (problem.inverts() && config.staging == Staging::all)
    tiles.x = problem.x == problem.a ? tiles.a : planner.place(problem.x, n, n, bytes);
  tiles.bytes = planner.used();
  return tiles;
}

}  // namespace shoal::generator
