#include "sweep.hpp"

#include <algorithm>
#include <optional>

namespace shoal::detail::group {
namespace {

constexpr std::array section_axes = {&Section::rows, &Section::columns, &Section::terms};

Size parts_of(Size count, Size part) { return (count + part - 1) / part; }

Size section_bytes(const Sweep& sweep, const Feed& feed, const Section& section) {
  if (feed.matrix->holder(feed.submatrix(sweep.share), sweep.member) != nullptr) return 0;
  return feed.submatrix(section).area() * feed.matrix->element();
}

// What has only one section stays on the device throughout.
int buffer_count(const Sweep& sweep, const Feed& feed) {
  return feed.submatrix(sweep.section) == feed.submatrix(sweep.share) ? 1 : max_slots;
}

std::vector<const Feed*> feeds_of(const Sweep& sweep) {
  std::vector<const Feed*> feeds{&sweep.output};
  for (const Feed& input : sweep.inputs) feeds.push_back(&input);
  return feeds;
}

// Whether anything that is copied would shrink with the axis.
bool gains_from_cutting(const Sweep& sweep, Span Section::*axis) {
  Section cut = sweep.section;
  (cut.*axis).count = 1;
  return std::ranges::any_of(feeds_of(sweep), [&](const Feed* feed) {
    return section_bytes(sweep, *feed, cut) < section_bytes(sweep, *feed, sweep.section);
  });
}

// Shows a member the sections of one matrix: where they lie if it owns them, and otherwise in buffers that
// take turns. Each new section comes with a new step, so a buffer's last user has finished by its next turn.
class Window {
 public:
  Window(const Sweep& sweep, const Feed& feed, std::byte*& free)
      : feed_(feed),
        member_(sweep.member),
        buffers_(free),
        bytes_(aligned(section_bytes(sweep, feed, sweep.section))),
        count_(buffer_count(sweep, feed)) {
    free += bytes_ * count_;
  }

  Block show(const Section& section, bool read, Step& step) {
    const Submatrix submatrix = feed_.submatrix(section);
    if (submatrix == submatrix_) return block_;
    submatrix_ = submatrix;
    in_place_ = feed_.matrix->holder(submatrix, member_);
    if (in_place_ != nullptr) return block_ = feed_.matrix->block(*in_place_, submatrix);
    block_ = {buffers_ + turns_++ % count_ * bytes_, submatrix.rows.count};
    if (read) step.loads.push_back(transfer(Direction::load));
    return block_;
  }

  Transfer transfer(Direction direction) {
    traffic_ += feed_.matrix->foreign_bytes(direction, submatrix_, member_);
    return {block_.data, feed_.matrix->boxes(direction, submatrix_, block_.ld, member_, in_place_)};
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
  Submatrix submatrix_;
  Block block_;
  const Piece* in_place_ = nullptr;
};

}  // namespace

Size halved(Size count) {
  const Size unit = count > 256 ? 64 : 1;
  return parts_of(count, 2 * unit) * unit;
}

Size Sweep::least_traffic() const {
  Size bytes = output.matrix->foreign_bytes(Direction::store, output.submatrix(share), member);
  if (beta != 0.0) bytes += output.matrix->foreign_bytes(Direction::load, output.submatrix(share), member);
  Section part = share;
  for (part.terms.count = terms_at_once; part.terms.first < share.terms.end();
       part.terms.first += terms_at_once) {
    for (const Feed& input : inputs)
      bytes += input.matrix->foreign_bytes(Direction::load, input.submatrix(part), member);
  }
  return bytes;
}

Size Sweep::buffer_bytes() const {
  Size bytes = 0;
  for (const Feed* feed : feeds_of(*this))
    bytes += aligned(section_bytes(*this, *feed, section)) * buffer_count(*this, *feed);
  return bytes;
}

void Sweep::fit(Size room) {
  // Thinner panels than this would slow the product by more than their overlap gains.
  constexpr Size least_panel = 1024;
  constexpr Size most_panels = 8;
  section = share;
  section.terms.count = terms_at_once;
  if (gains_from_cutting(*this, streamed)) {
    Size& panel = (section.*streamed).count;
    while (panel >= 2 * least_panel && parts_of((share.*streamed).count, panel) < most_panels)
      panel = halved(panel);
  }
  while (buffer_bytes() > room) {
    Size* longest = nullptr;
    for (const auto axis : section_axes) {
      Size& count = (section.*axis).count;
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

  const auto sections_along = [&](Span Section::*axis) {
    return parts_of((share.*axis).count, (section.*axis).count);
  };
  const auto step_at = [&](Size index) {
    Section at;
    for (const auto axis : {&Section::terms, &Section::columns, &Section::rows}) {
      const Size first = (share.*axis).first + index % sections_along(axis) * (section.*axis).count;
      at.*axis = {first, std::min((section.*axis).count, (share.*axis).end() - first)};
      index /= sections_along(axis);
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
  const Size steps =
      sections_along(&Section::rows) * sections_along(&Section::columns) * sections_along(&Section::terms);
  run_schedule(port, {.steps = steps, .step = step_at}, stop);

  Size traffic = result.traffic();
  for (const Window& window : windows) traffic += window.traffic();
  return traffic;
}

}  // namespace shoal::detail::group
