// A whole matrix that a block works on as one strip: in shared memory if K::strip says that it fits, and
// otherwise in the workspace.
#pragma once

#include "block/rhs.cuh"
#include "block/workspace.cuh"

namespace shoal::device {

// Copies A, ends every fetch so far, and calls use(strip).
template <class K, class Use>
SHOAL_DEVICE void with_resident(const Block<K>& block, const Arguments& arguments, Use use) {
  const auto a = own_matrix<K>(arguments);
  if constexpr (on_chip<K>) {
    const auto strip = Strip<K, K::n>::at(block, 0, 0, K::n);
    fetch_strip(block, strip, a);
    await_entries<K>();
    use(strip);
  } else {
    const WorkspaceSlot<K> slot(block, arguments.workspace);
    const Strip<K, K::n> strip{static_cast<typename K::Element*>(slot.operand().data), 0, K::n};
    for_each_entry<InMemory<K, typename K::A>::by_rows>(block, strip, [&](int i, int j, int di, int dj) {
      strip.from(i, j).entry(di, dj) = a.load(i + di, j + dj);
    });
    await_entries<K>();
    use(strip);
  }
}

}  // namespace shoal::device
