#include <shoal/plan.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "plan/check_arguments.hpp"
#include "plan/host_memory.hpp"
#include "plan/mixture.hpp"
#include "plan/plan_state.hpp"
#include "plan/roles.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"
#include "tiling.hpp"

namespace shoal {
namespace {

std::int64_t divide_up(std::int64_t size, std::int64_t unit) { return (size + unit - 1) / unit; }

detail::Grid grid_for(const detail::PlanState& state, std::int64_t systems) {
  const generator::Problem& problem = state.work;
  const bool by_block = state.config.algorithm == Algorithm::block;
  const std::int64_t panel = by_block ? state.config.blocking.panel : generator::max_panel;
  const std::int64_t resident = std::min<std::int64_t>(state.kernel->resident_blocks(), state.max_blocks);
  std::int64_t blocks = divide_up(systems, state.config.systems_per_block());
  // Each block factors or loads a shared matrix for itself, so no more are started than can run at once.
  if (generator::shares_matrix(problem)) {
    if (by_block) return {static_cast<int>(std::min(resident, divide_up(systems * problem.nrhs, panel))), 1};
    blocks = std::min(resident, blocks);
  }
  // Few systems with many right-hand sides would leave the card idle, so blocks also divide the columns among
  // them. Each factors its systems for itself, which rules out a kernel that may overwrite what A is made of.
  if (!generator::has_many_rhs(problem) || problem.writes_factors() || problem.consume)
    return {static_cast<int>(blocks), 1};
  const std::int64_t most = problem.nrhs / (by_block ? panel : 4 * panel);
  return {static_cast<int>(blocks),
          static_cast<int>(std::max<std::int64_t>(1, std::min(resident / blocks, most)))};
}

void check_call(const detail::PlanState& state, const Arguments& arguments) {
  detail::check_call(state.problem, arguments);
  if (state.mixture && arguments.batch != state.mixture->count())
    refuse("batch is {}, but the plan was made for {} systems of mixed orders", arguments.batch,
           state.mixture->count());
}

// With no work, all that a call touches is info.
void check_idle_call(const Arguments& arguments, const detail::Site& site) {
  const detail::NamedAddress info{"info", arguments.info};
  if (site.backend != nullptr && arguments.batch > 0) site.backend->check_reach({&info, 1}, site.stream);
}

void check_one_of_several(const detail::PlanState& state, const Arguments& arguments,
                          const detail::Site& site, std::size_t index) try {
  check_call(state, arguments);
  if (!has_work(state, arguments)) return check_idle_call(arguments, site);
  detail::checked_operands(state.work, state.roles, arguments, site);
} catch (const Error& error) {
  if (error.kind() != Error::Kind::invalid_argument) throw;
  refuse("in batch {}: {}", index, error.what());
}

template <class Launch>
void launch_solver(const detail::PlanState& state, Launch& launch, std::int64_t first, std::int64_t end,
                   Stream stream) {
  const std::int64_t chunk =
      generator::shares_matrix(state.work) ? end : state.max_blocks * state.config.systems_per_block();
  for (launch.first = first; launch.first < end; launch.first = launch.end) {
    launch.end = std::min<std::int64_t>(end, launch.first + chunk);
    state.kernel->launch(launch, grid_for(state, launch.end - launch.first), stream);
  }
}

void run_solver(const detail::PlanState& state, const Arguments& arguments, const detail::Site& site) {
  const Stream stream = site.stream;
  if (!has_work(state, arguments)) {
    check_idle_call(arguments, site);
    if (arguments.info != nullptr && arguments.batch > 0)
      state.backend->zero(arguments.info, arguments.batch, stream);
    return;
  }
  device::Arguments launch = detail::kernel_arguments(state.work, state.roles, arguments, site);
  if (state.mixture) {
    state.mixture->place(launch, stream);
    for (const detail::Mixture::Run& run : state.mixture->runs()) {
      if (run.plan->kernel) launch_solver(*run.plan, launch, run.first, run.end, stream);
    }
  } else if (state.work.assembles()) {
    device::AssemblyArguments with_data{launch, {}};
    std::ranges::copy(detail::bytes_of(arguments.data), reinterpret_cast<std::byte*>(with_data.data));
    launch_solver(state, with_data, 0, arguments.batch, stream);
  } else {
    launch_solver(state, launch, 0, arguments.batch, stream);
  }
}

void launch_products(const detail::PlanState& state, device::Products& products, std::int64_t turns,
                     Stream stream) {
  const generator::Tiling& tiling = state.config.tiling;
  std::int64_t blocks = state.max_blocks;
  std::int64_t chunk = blocks;
  if (tiling.keeps_a || tiling.keeps_b) {
    // A block that meets the same tile of C in every turn never has to replace what it keeps.
    const std::int64_t tiles = generator::tiles_of(state.work, tiling);
    const std::int64_t wave = std::max<std::int64_t>(1, state.kernel->resident_blocks() / tiles) * tiles;
    // Further waves even out the multiprocessors' work, and a few turns repay the load of what is kept.
    constexpr std::int64_t least_turns = 6;
    blocks = std::min(blocks, wave * std::max<std::int64_t>(1, turns / (wave * least_turns)));
    chunk = turns;
  }
  for (products.first = 0; products.first < turns; products.first = products.end) {
    products.end = std::min<std::int64_t>(turns, products.first + chunk);
    state.kernel->launch(
        products, {.blocks = static_cast<int>(std::min<std::int64_t>(blocks, products.end - products.first))},
        stream);
  }
}

// The batches of one launch run side by side, so none may write what another reads or writes.
class PendingProducts {
 public:
  [[nodiscard]] int count() const { return count_; }
  void clear() { count_ = 0; }

  /// Adds the batch, unless it must wait for those before it.
  bool admit(const detail::PerOperand<detail::Role>& roles, const device::Product& batch) {
    Footprints own;
    const std::array operands{batch.a, batch.b, batch.c};
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (operands[i].data != nullptr) own[i] = footprint_of(roles[i], operands[i], batch.systems);
    }
    const auto clashes = [&](const Footprints& other) { return writes(own, other) || writes(other, own); };
    if (count_ == device::max_products || std::any_of(batches_.begin(), batches_.begin() + count_, clashes))
      return false;
    batches_[count_++] = own;
    return true;
  }

 private:
  using Footprints = std::array<detail::Footprint, 3>;  // the output last

  static bool writes(const Footprints& one, const Footprints& other) {
    return std::ranges::any_of(other, [&](const detail::Footprint& footprint) {
      return footprint.address != nullptr && overlap(one.back(), footprint);
    });
  }

  std::array<Footprints, device::max_products> batches_;
  int count_ = 0;
};

void run_products(const detail::PlanState& state, std::span<const Arguments> batches,
                  const detail::Site& site) {
  device::Products products{};
  PendingProducts pending;
  std::int64_t turns = 0;
  for (const Arguments& arguments : batches) {
    if (!has_work(state, arguments)) continue;
    device::Product batch = detail::product_arguments(state.work, state.roles, arguments, site);
    while (!pending.admit(state.roles, batch)) {
      launch_products(state, products, turns, site.stream);
      pending.clear();
      turns = 0;
    }
    batch.first_turn = turns;
    turns += divide_up(batch.systems, state.config.systems_per_block()) *
             generator::tiles_of(state.work, state.config.tiling);
    batch.end_turn = turns;
    products.batches[pending.count() - 1] = batch;
  }
  if (pending.count() > 0) launch_products(state, products, turns, site.stream);
}

void run_batches(const detail::PlanState& state, std::span<const Arguments> batches, Stream stream) {
  detail::Site site{state.mixture ? &state.mixture->places() : nullptr, state.backend.get(), stream};
  if (batches.size() == 1) {
    check_call(state, batches.front());
  } else {
    for (std::size_t i = 0; i < batches.size(); ++i) check_one_of_several(state, batches[i], site, i);
    site.backend = nullptr;
  }
  if (state.problem.multiplies()) return run_products(state, batches, site);
  for (const Arguments& arguments : batches) run_solver(state, arguments, site);
}

}  // namespace

Plan::Plan(std::shared_ptr<const detail::PlanState> state, Origin origin)
    : state_(std::move(state)), origin_(origin) {}

void Plan::run(const Arguments& arguments, Stream stream) const { run_all({&arguments, 1}, stream); }

void Plan::run_all(std::span<const Arguments> batches, Stream stream) const {
  detail::in_host_memory("running a plan", [&] { run_batches(*state_, batches, stream); });
}

PlanInfo Plan::info() const {
  const detail::PlanState& state = *state_;
  PlanInfo info;
  info.problem = generator::to_text(state.problem);
  info.origin = origin_;
  if (state.kernel) {
    info.kernel = state.name;
    info.algorithm = state.config.algorithm;
    info.lanes = state.config.lanes;
    info.threads = state.config.threads;
    info.shared_bytes = state.shared_bytes;
    info.registers = state.kernel->registers();
    info.workspace_bytes = state.kernel->workspace_bytes();
  }
  if (state.mixture) info.workspace_bytes = state.mixture->device_bytes();
  return info;
}

}  // namespace shoal
