#include "sweep.hpp"

#include <algorithm>
#include <optional>

namespace shoal::detail::group {
namespace {

constexpr std::array tile_axes = {&Tile::rows, &Tile::columns, &Tile::terms};

Size parts_of(Size count, Size part) { return (count + part - 1) / part; }

Size tile_bytes(const Sweep& sweep, const Feed& feed, const Tile& tile) {
  if (feed.matrix->holder(feed.patch(sweep.share), sweep.member) != nullptr) return 0;
  return feed.patch(tile).area() * feed.matrix->element();
}

// What has only one tile stays on the device throughout.
int buffer_count(const Sweep& sweep, const Feed& feed) {
  return feed.patch(sweep.tile) == feed.patch(sweep.share) ? 1 : max_slots;
}

std::vector<const Feed*> feeds_of(const Sweep& sweep) {
  std::vector<const Feed*> feeds{&sweep.output};
  for (const Feed& input : sweep.inputs) feeds.push_back(&input);
  return feeds;
}

// Whether anything that is copied would shrink with the axis.
bool gains_from_cutting(const Sweep& sweep, Span Tile::*axis) {
  Tile cut = sweep.tile;
  (cut.*axis).count = 1;
  return std::ranges::any_of(feeds_of(sweep), [&](const Feed* feed) {
    return tile_bytes(sweep, *feed, cut) < tile_bytes(sweep, *feed, sweep.tile);
  });
}

// Shows a member the tiles of one matrix: where they lie if it owns them, and otherwise in buffers that take
// turns. Each new tile comes with a new step, so a buffer's last user has finished by its next turn.
class Window {
 public:
  Window(const Sweep& sweep, const Feed& feed, std::byte*& free)
      : feed_(feed),
        member_(sweep.member),
        buffers_(free),
        bytes_(aligned(tile_bytes(sweep, feed, sweep.tile))),
        count_(buffer_count(sweep, feed)) {
    free += bytes_ * count_;
  }

  Block show(const Tile& tile, bool read, Step& step) {
    const Patch patch = feed_.patch(tile);
    if (patch == patch_) return block_;
    patch_ = patch;
    in_place_ = feed_.matrix->holder(patch, member_);
    if (in_place_ != nullptr) return block_ = feed_.matrix->block(*in_place_, patch);
    block_ = {buffers_ + turns_++ % count_ * bytes_, patch.rows.count};
    if (read) step.loads.push_back(transfer(Direction::load));
    return block_;
  }

  Transfer transfer(Direction direction) {
    traffic_ += feed_.matrix->foreign_bytes(direction, patch_, member_);
    return {block_.data, feed_.matrix->boxes(direction, patch_, block_.ld, member_, in_place_)};
  }

  [[nodiscard]] Size traffic() const { return traffic_; }

 private:
  const Feed& feed_;
  std::size_t member_;
  std::byte* buffers_;
  Size bytes_;
  int count_;
  Size turns_ = 0;
  Size traffic_ = 0;
  Patch patch_;
  Block block_;
  const Piece* in_place_ = nullptr;
};

}  // namespace

Size halved(Size count) {
  const Size unit = count > 256 ? 64 : 1;
  return parts_of(count, 2 * unit) * unit;
}

Size Sweep::least_traffic() const {
  Size bytes = output.matrix->foreign_bytes(Direction::store, output.patch(share), member);
  if (beta != 0.0) bytes += output.matrix->foreign_bytes(Direction::load, output.patch(share), member);
  Tile part = share;
  for (part.terms.count = terms_at_once; part.terms.first < share.terms.end();
       part.terms.first += terms_at_once) {
    for (const Feed& input : inputs)
      bytes += input.matrix->foreign_bytes(Direction::load, input.patch(part), member);
  }
  return bytes;
}

Size Sweep::buffer_bytes() const {
  Size bytes = 0;
  for (const Feed* feed : feeds_of(*this))
    bytes += aligned(tile_bytes(*this, *feed, tile)) * buffer_count(*this, *feed);
  return bytes;
}

void Sweep::fit(Size room) {
  // Thinner panels than this would slow the product by more than their overlap gains.
  constexpr Size least_panel = 1024;
  constexpr Size most_panels = 8;
  tile = share;
  tile.terms.count = terms_at_once;
  if (gains_from_cutting(*this, streamed)) {
    Size& panel = (tile.*streamed).count;
    while (panel >= 2 * least_panel && parts_of((share.*streamed).count, panel) < most_panels)
      panel = halved(panel);
  }
  while (buffer_bytes() > room) {
    Size* longest = nullptr;
    for (const auto axis : tile_axes) {
      Size& count = (tile.*axis).count;
      if (gains_from_cutting(*this, axis) && (longest == nullptr || count > *longest)) longest = &count;
    }
    if (longest == nullptr) return;
    *longest = halved(*longest);
  }
}

Size Sweep::run(Port& port, std::byte* buffers, const std::atomic<bool>& stop) const {
  Window result(*this, output, buffers);
  std::vector<Window> windows;
  windows.reserve(inputs.size());
  for (const Feed& input : inputs) windows.emplace_back(*this, input, buffers);

  const auto tiles_along = [&](Span Tile::*axis) {
    return parts_of((share.*axis).count, (tile.*axis).count);
  };
  const auto step_at = [&](Size index) {
    Tile at;
    for (const auto axis : {&Tile::terms, &Tile::columns, &Tile::rows}) {
      const Size first = (share.*axis).first + index % tiles_along(axis) * (tile.*axis).count;
      at.*axis = {first, std::min((tile.*axis).count, (share.*axis).end() - first)};
      index /= tiles_along(axis);
    }
    Step step;
    std::vector<Block> blocks;
    blocks.reserve(windows.size());
    for (Window& window : windows) blocks.push_back(window.show(at, true, step));
    const Update update{.type = output.matrix->type,
                        .m = at.rows.count,
                        .n = at.columns.count,
                        .alpha = alpha,
                        .beta = at.terms.first == share.terms.first ? beta : 1,
                        .c = result.show(at, beta != 0.0, step)};
    step.work = [act = work, update, blocks, terms = at.terms.count](Stream stream) {
      act(update, terms, blocks, stream);
    };
    if (at.terms.end() == share.terms.end()) step.stores.push_back(result.transfer(Direction::store));
    return step;
  };
  const Size steps = tiles_along(&Tile::rows) * tiles_along(&Tile::columns) * tiles_along(&Tile::terms);
  run_schedule(port, {.steps = steps, .step = step_at}, stop);

  Size traffic = result.traffic();
  for (const Window& window : windows) traffic += window.traffic();
  return traffic;
}

}  // namespace shoal::detail::group
