#include <algorithm>
#include <array>

#include "plan/launch.hpp"
#include "plan/mixture.hpp"
#include "rounding.hpp"

namespace shoal::detail {
namespace {

void launch_turns(const PlanState& state, device::Batches& all, std::int64_t turns, Stream stream) {
  const auto& [entry, kernel] = state.passes.front();
  const auto& sharing = std::get<generator::ByTurns>(entry.sharing);
  std::int64_t blocks = state.max_blocks;
  std::int64_t chunk = blocks;
  if (sharing.keeps) {
    // A block that meets the same tile of the output in every turn never has to replace what it keeps.
    const std::int64_t wave =
        std::max<std::int64_t>(1, kernel->resident_blocks() / sharing.tiles) * sharing.tiles;
    // Further waves even out the multiprocessors' work, and a few turns repay the load of what is kept.
    constexpr std::int64_t least_turns = 6;
    blocks = std::min(blocks, wave * std::max<std::int64_t>(1, turns / (wave * least_turns)));
    chunk = turns;
  }
  for (all.first = 0; all.first < turns; all.first = all.end) {
    all.end = std::min<std::int64_t>(turns, all.first + chunk);
    kernel->launch(all, {.blocks = static_cast<int>(std::min<std::int64_t>(blocks, all.end - all.first))},
                   stream);
  }
}

// Less its turns. With empty inputs there is nothing to sum, and alpha is 0.
device::Batch batch_of(const Contract& contract, const Arguments& arguments,
                       const PerOperand<device::Operand>& operands) {
  return {
      .a = operands[0],
      .b = operands[1],
      .c = operands[2],
      .alpha = operands[0].data == nullptr ? device::Number{} : number_of(arguments.alpha, contract.alpha),
      .beta = number_of(arguments.beta, contract.beta),
      .systems = arguments.batch,
      .first_turn = 0,
      .end_turn = 0};
}

std::int64_t turns_of(const PlanState& state, std::int64_t systems) {
  const auto& sharing = std::get<generator::ByTurns>(state.passes.front().entry.sharing);
  return generator::divide_up(systems, sharing.systems) * sharing.tiles;
}

// Each run of systems is a batch of its own.
void launch_mixed_turns(const PlanState& state, const Arguments& arguments, const Site& site) {
  PerOperand<device::Operand> operands = checked_operands(state.work, arguments, site);
  const Mixture::Lists lists = state.mixture->place(state.work, operands, site.stream);
  device::Batches all{};
  for (const Mixture::Run& run : state.mixture->runs()) {
    if (run.plan->passes.empty()) continue;
    device::Batch& batch = all.batches[0] = batch_of(state.work, arguments, operands);
    for (device::Operand* operand : {&batch.a, &batch.b, &batch.c}) operand->places += run.first;
    all.orders = lists.orders + run.first;
    batch.systems = run.end - run.first;
    batch.end_turn = turns_of(*run.plan, batch.systems);
    launch_turns(*run.plan, all, batch.end_turn, site.stream);
  }
}

// The batches of one launch run side by side, so none may write what another reads or writes.
class PendingBatches {
 public:
  [[nodiscard]] int count() const { return count_; }
  void clear() { count_ = 0; }

  /// Adds the batch, unless it must wait for those before it.
  bool admit(const Contract& contract, const device::Batch& batch) {
    Footprints own;
    const std::array operands{batch.a, batch.b, batch.c};
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (operands[i].data != nullptr) own[i] = footprint_of(contract.roles[i], operands[i], batch.systems);
    }
    const auto clashes = [&](const Footprints& other) { return writes(own, other) || writes(other, own); };
    if (count_ == device::max_batches || std::any_of(batches_.begin(), batches_.begin() + count_, clashes))
      return false;
    batches_[count_++] = own;
    return true;
  }

 private:
  using Footprints = std::array<Footprint, 3>;  // the output last

  static bool writes(const Footprints& one, const Footprints& other) {
    return std::ranges::any_of(other, [&](const Footprint& footprint) {
      return footprint.address != nullptr && overlap(one.back(), footprint);
    });
  }

  std::array<Footprints, device::max_batches> batches_;
  int count_ = 0;
};

}  // namespace

void launch_by_turns(const PlanState& state, std::span<const Arguments> batches, const Site& site) {
  device::Batches all{};
  PendingBatches pending;
  std::int64_t turns = 0;
  for (const Arguments& arguments : batches) {
    if (!has_work(state, arguments)) continue;
    if (state.mixture) {
      launch_mixed_turns(state, arguments, site);
      continue;
    }
    device::Batch batch = batch_of(state.work, arguments, checked_operands(state.work, arguments, site));
    while (!pending.admit(state.work, batch)) {
      launch_turns(state, all, turns, site.stream);
      pending.clear();
      turns = 0;
    }
    batch.first_turn = turns;
    turns += turns_of(state, batch.systems);
    batch.end_turn = turns;
    all.batches[pending.count() - 1] = batch;
  }
  if (pending.count() > 0) launch_turns(state, all, turns, site.stream);
}

}  // namespace shoal::detail
