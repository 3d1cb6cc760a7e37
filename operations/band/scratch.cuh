// Memory in which a block leaves results on its way down its systems, for the way back up.
#pragma once

#include "block/workspace.cuh"

namespace shoal::device {

template <class K, bool InWorkspace = K::in_workspace>
class Scratch {
 public:
  SHOAL_DEVICE Scratch(const Block<K>& block, const Arguments& arguments)
      : slot_(block, arguments.workspace) {}

  SHOAL_DEVICE typename K::Element* data() const {
    return in_global_memory(static_cast<typename K::Element*>(slot_.operand().data));
  }

 private:
  WorkspaceSlot<K> slot_;
};

template <class K>
class Scratch<K, false> {
 public:
  SHOAL_DEVICE Scratch(const Block<K>& /*block*/, const Arguments& /*arguments*/) {}

  SHOAL_DEVICE typename K::Element* data() const {
    return reinterpret_cast<typename K::Element*>(shared_memory() + K::Scratch::offset);
  }
};

}  // namespace shoal::device
