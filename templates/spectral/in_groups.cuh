// A block takes its systems through three phases, a group at a time, and each phase shares the threads out in
// its own way:
//
//   spectral/reduction.cuh   a grid of threads reduces each matrix to a band, and forms its bases
//   spectral/iteration.cuh   a lane or a few make each band diagonal, and log their rotations
//   spectral/replay.cuh      crews of lanes apply the logs to the rows of the bases
//
// The last two take turns if a log fills up.
#pragma once

#include "base/report.cuh"
#include "block/workspace.cuh"
#include "spectral/iteration.cuh"
#include "spectral/reduction.cuh"
#include "spectral/replay.cuh"

namespace shoal::device {

// Work has a Sweep for the iteration, and these:
//
//   reduce(group, grid, own)       the first phase, for one system
//   settle(group)                  once the bands are diagonal
//   send(group, crew, own, side)   stores a crew's finished rows, if sends(side)
//   finish(group)                  at the end, when any other rows are back in the bases
template <class K, class Work>
SHOAL_DEVICE void work_through(Group<K> group) {
  const Block<K>& block = group.block;
  SHOAL_UNROLL_BY(1)
  while (group.gather()) {
    const int together = Grid<K>::warps > 1 ? 0 : block.warp * warp_lanes / Grid<K>::threads;
    SHOAL_UNROLL_BY(1)
    for (int start = 0; start + together < group.count; start += Grid<K>::in_a_block) {
      const Grid<K> grid(group.thread());
      Work::reduce(group, grid, start + grid.index);
      Grid<K>::barrier();
    }
    SHOAL_UNROLL_BY(1)
    for (bool last = false; !last;) {
      Block<K>::barrier();
      const bool waits = Iteration<K, typename Work::Sweep>(group).run_until_full();
      last = block.max(waits, block.template region<typename K::Votes, typename Block<K>::Votes>()) == 0;
      Block<K>::barrier();
      if (last) Work::settle(group);
      Block<K>::barrier();
      if constexpr (K::sides > 0) {
        Crew<K>::replay(
            group, [&](int side) { return last && Work::sends(side); },
            [&](Crew<K>& crew, int own, int side) { Work::send(group, crew, own, side); });
      }
    }
    Block<K>::barrier();
    group.each(group.count, [&](int own) {
      report(group.arguments, group.progress(own).system, group.progress(own).info);
    });
    Work::finish(group);
    Block<K>::barrier();
  }
}

template <class K, class Work>
SHOAL_DEVICE void in_groups(const Arguments& arguments) {
  const Block<K> block;
  if constexpr (K::sides > 0 || !K::in_registers) {
    const WorkspaceSlot<K> slot(block, arguments.workspace, block_index());
    work_through<K, Work>({block, arguments, in_global_memory(slot.operand().data)});
  } else {
    work_through<K, Work>({block, arguments, nullptr});
  }
}

}  // namespace shoal::device
