#include <algorithm>

#include "plan/launch.hpp"
#include "plan/mixture.hpp"
#include "rounding.hpp"

namespace shoal::detail {
namespace {

using generator::BySystems;

Grid grid_for(const PlanState& state, const Pass& pass, std::int64_t systems) {
  const auto& sharing = std::get<BySystems>(pass.entry.sharing);
  const std::int64_t nrhs = state.work.nrhs;
  std::int64_t resident = std::min<std::int64_t>(pass.kernel->resident_blocks(), state.max_blocks);
  // A block without a slot would wait until another had done all of its share.
  if (sharing.resident && pass.kernel->workspace_slots() > 0)
    resident = std::min<std::int64_t>(resident, pass.kernel->workspace_slots());
  std::int64_t blocks = sharing.turn_columns > 0 ? generator::divide_up(systems * nrhs, sharing.turn_columns)
                                                 : generator::divide_up(systems, sharing.systems);
  if (sharing.resident) blocks = std::min(resident, blocks);
  // Few systems with many right-hand sides would leave the card idle, so blocks also divide the columns.
  const std::int64_t slices =
      sharing.slice_columns > 0 ? std::min(resident / blocks, nrhs / sharing.slice_columns) : 1;
  return {static_cast<int>(blocks), static_cast<int>(std::max<std::int64_t>(1, slices))};
}

// The most that every pass can take in one launch.
std::int64_t chunk_for(const PlanState& state, std::int64_t systems) {
  if (state.handover) systems = std::min(systems, state.handed_systems);
  for (const Pass& pass : state.passes) {
    const auto& sharing = std::get<BySystems>(pass.entry.sharing);
    if (!sharing.resident) systems = std::min(systems, state.max_blocks * sharing.systems);
  }
  return systems;
}

template <class Launch>
void launch_passes(const PlanState& state, Launch& launch, std::int64_t first, std::int64_t end,
                   Stream stream) {
  const std::int64_t chunk = chunk_for(state, end - first);
  const std::shared_ptr<void> handed =
      state.handover ? state.handover->borrow(chunk * state.handed_bytes, stream) : nullptr;
  launch.handed = static_cast<unsigned char*>(handed.get());
  for (launch.first = first; launch.first < end; launch.first = launch.end) {
    launch.end = std::min<std::int64_t>(end, launch.first + chunk);
    for (const Pass& pass : state.passes)
      pass.kernel->launch(launch, grid_for(state, pass, launch.end - launch.first), stream);
  }
}

}  // namespace

void launch_by_systems(const PlanState& state, const Arguments& arguments, const Site& site) {
  device::Arguments launch = kernel_arguments(state.work, arguments, site);
  if (state.mixture) {
    const Mixture::Lists lists = state.mixture->place(state.work, launch.operands, site.stream);
    launch.systems = lists.systems;
    launch.orders = lists.orders;
    for (const Mixture::Run& run : state.mixture->runs()) {
      if (!run.plan->passes.empty()) launch_passes(*run.plan, launch, run.first, run.end, site.stream);
    }
  } else if (state.work.data_bytes > 0) {
    device::AssemblyArguments with_data{launch, {}};
    std::ranges::copy(bytes_of(arguments.data), reinterpret_cast<std::byte*>(with_data.data));
    launch_passes(state, with_data, 0, arguments.batch, site.stream);
  } else {
    launch_passes(state, launch, 0, launch.end, site.stream);
  }
}

}  // namespace shoal::detail
