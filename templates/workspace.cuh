// A slot of the plan's workspace, which a block holds for as long as it runs.
//
// Launches on any number of streams share the slots. A block that finds none free can wait, because only
// running blocks hold them.
#pragma once

#include "arguments.cuh"
#include "crew.cuh"

namespace shoal::device {

template <class K>
class WorkspaceSlot {
 public:
  SHOAL_DEVICE WorkspaceSlot(const Crew<K>& crew, const Workspace& workspace, int& shared_number)
      : crew_(crew), workspace_(workspace), number_(shared_number) {
    if (crew.thread == 0) {
      // The block that this one replaces has most likely left a slot there.
      int number = multiprocessor_index() * workspace.slots_per_multiprocessor % workspace.slots;
      while (!try_lock(workspace.locks + number)) number = (number + 1) % workspace.slots;
      shared_number = number;
    }
    Crew<K>::barrier();
  }
  WorkspaceSlot(const WorkspaceSlot&) = delete;
  WorkspaceSlot& operator=(const WorkspaceSlot&) = delete;

  SHOAL_DEVICE ~WorkspaceSlot() {
    Crew<K>::barrier();
    if (crew_.thread == 0) unlock(workspace_.locks + number_);
  }

  SHOAL_DEVICE Operand operand() const { return {workspace_.data + number_ * workspace_.slot_bytes, 0}; }

 private:
  const Crew<K>& crew_;
  const Workspace& workspace_;
  const int& number_;
};

}  // namespace shoal::device
