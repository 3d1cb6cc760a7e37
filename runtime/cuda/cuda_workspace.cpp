#include "cuda/cuda_workspace.hpp"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "backend.hpp"

namespace shoal::detail {
namespace {

using device::Workspace;

constexpr std::int64_t granule = Workspace::granule_bytes;

// A part is whole granules, of which the first hold a bit for each of the rest.
constexpr std::int64_t locks_in_a_granule = 8 * granule;

std::int64_t part_bytes(std::int64_t granules) {
  return (granules + (granules + locks_in_a_granule - 1) / locks_in_a_granule) * granule;
}

std::int64_t granules_within(std::int64_t bytes) {
  const std::int64_t all = std::max<std::int64_t>(0, bytes) / granule;
  return all - (all + locks_in_a_granule) / (locks_in_a_granule + 1);
}

std::int64_t lock_bytes(std::int64_t bytes) { return bytes - granules_within(bytes) * granule; }

std::int64_t slots_in(const std::vector<Share>& parts, std::size_t most, std::int64_t slot_granules) {
  std::int64_t slots = 0;
  for (std::size_t i = 0; i < std::min(most, parts.size()); ++i)
    slots += granules_within(parts[i]->bytes) / slot_granules;
  return slots;
}

void sort_largest_first(std::vector<Share>& parts) {
  std::ranges::stable_sort(parts, std::greater<>(), &Allocation::bytes);
}

[[noreturn]] void no_room(const WorkspaceNeed& need, std::int64_t least, std::int64_t held) {
  throw_past_cap(least, need.cap,
                 least <= need.cap ? fmt::format(", of which plans of smaller matrices hold {}", held) : "");
}

}  // namespace

Holding take_workspace(const Store::Visit& store, const WorkspaceNeed& need) {
  const std::int64_t slot_granules = (need.slot_bytes + granule - 1) / granule;
  const std::int64_t wanted = std::min<std::int64_t>(need.slots, granules_within(need.cap) / slot_granules);
  std::vector<Share> parts;
  std::int64_t held = 0;
  for (const Share& share : store.allocations()) {
    if (share->pooled) held += parts.emplace_back(share)->bytes;
  }
  sort_largest_first(parts);

  if (const std::int64_t present = slots_in(parts, Workspace::max_parts, slot_granules); present < wanted) {
    // A launch uses only the largest few parts, so from there on they must grow.
    const std::int64_t least = parts.size() < Workspace::max_parts ? 0 : granules_within(held / 2);
    const std::int64_t kept = slots_in(parts, Workspace::max_parts - 1, slot_granules);
    const std::int64_t granules =
        std::min(std::max(least, (wanted - kept) * slot_granules), granules_within(need.cap - held));
    if (kept + granules / slot_granules > present) {
      const std::int64_t bytes = part_bytes(granules);
      parts.push_back(store.add(bytes, std::vector<std::byte>(lock_bytes(bytes)), true,
                                "a workspace, which workspace_cap or SHOAL_WORKSPACE_CAP can make smaller"));
      sort_largest_first(parts);
    }
  }

  Holding holding;
  Workspace& workspace = holding.workspace;
  std::int64_t slots = 0;
  for (std::size_t i = 0; i < Workspace::max_parts; ++i) {
    const std::int64_t own = i < parts.size() ? granules_within(parts[i]->bytes) / slot_granules : 0;
    if (own > 0 && slots < wanted) {
      holding.shares.push_back(parts[i]);
      workspace.data = parts[0]->data;
      workspace.starts[i] =
          static_cast<std::int64_t>(address_of(parts[i]->data) - address_of(workspace.data)) +
          lock_bytes(parts[i]->bytes);
      slots = std::min(wanted, slots + own);
    }
    workspace.ends[i] = static_cast<int>(slots);
  }
  if (slots == 0) no_room(need, part_bytes(slot_granules), held);
  workspace.slot_granules = static_cast<int>(slot_granules);
  workspace.multiprocessors = need.multiprocessors;
  return holding;
}

}  // namespace shoal::detail
