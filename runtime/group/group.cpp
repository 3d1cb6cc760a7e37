#include <shoal/group.hpp>

#include <algorithm>
#include <utility>

#include "batch.hpp"
#include "large_gemm.hpp"
#include "matrix_pieces.hpp"
#include "members.hpp"
#include "plan/engine_state.hpp"
#include "plan/host_memory.hpp"

namespace shoal {

Group detail::group::Access::make(const GroupOptions& options, const PortFilter& filter) {
  return Group(in_host_memory("making a group", [&] { return std::make_shared<Members>(options, filter); }));
}

Group::Group(std::shared_ptr<detail::group::Members> members) : members_(std::move(members)) {}
Group::Group(const GroupOptions& options) : Group(detail::group::Access::make(options, {})) {}

void Group::run(const Plan& plan, const Arguments& arguments, Stream stream) const {
  using detail::EngineAccess;
  const detail::PlanState& state = *plan.state_;
  const auto plan_for = [&](const detail::group::Member& member) {
    if (member.seat.device.ordinal() == state.backend->device().ordinal()) return plan;
    // The same kernel gives the same bits, whatever tuning either engine has read.
    if (EngineAccess::target(member.engine) == state.backend->target())
      return EngineAccess::plan(member.engine, state.asked.problem, state.config);
    return EngineAccess::plan(member.engine, state.asked.problem);
  };
  const auto turn = members_->turn();
  detail::in_host_memory("sharing out a batch",
                         [&] { run_batch(*members_, state, plan_for, arguments, stream); });
}

Traffic Group::gemm(const LargeGemm& product, Stream stream) const {
  const auto turn = members_->turn();
  return detail::in_host_memory("sharing out a product",
                                [&] { return run_large_gemm(*members_, product, stream); });
}

void Group::copy(const MatrixView& from, const MatrixView& to, Stream stream) const {
  const auto turn = members_->turn();
  detail::in_host_memory("copying a matrix", [&] { copy_matrix(*members_, from, to, stream); });
}

std::vector<Device> Group::devices() const {
  std::vector<Device> devices;
  for (std::size_t member = 0; member < members_->size(); ++member)
    devices.push_back((*members_)[member].seat.device);
  return devices;
}

Route Group::route(std::size_t from, std::size_t to) const {
  members_->check_index(std::max(from, to));
  return (*members_)[from].routes[to];
}

}  // namespace shoal
