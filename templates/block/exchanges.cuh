// The net effect of one panel's row exchanges. Only rows of its diagonal block leave for rows below it, so
// two short lists say it all, and a column can load every entry that moves before it stores any.
#pragma once

#include "block/block.cuh"

namespace shoal::device {

template <class K>
struct alignas(16) Exchanges {
  int source[K::panel_width];  // the row that becomes each row of the diagonal block
  int target[K::panel_width];  // where each row of the diagonal block goes

  // Where a row was before the panel at k.
  SHOAL_DEVICE int undo(int k, int row) const {
    if (static_cast<unsigned>(row - k) < K::panel_width) return source[row - k];
    int before = row;
    SHOAL_UNROLL
    for (int m = 0; m < K::panel_width; ++m) before = in_panel<K>(k, m) && target[m] == row ? k + m : before;
    return before;
  }
};

}  // namespace shoal::device
