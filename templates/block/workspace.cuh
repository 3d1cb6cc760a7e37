// A slot of the context's pool, which a block holds for as long as it runs.
//
// Launches on any number of streams share the pool, whatever the sizes of their slots, since each locks the
// granules that its slot covers. A block that finds none free can wait: only running blocks hold any, and one
// that cannot have all of a slot's gives back those that it took.
#pragma once

#include "base/arguments.cuh"
#include "block/block.cuh"

namespace shoal::device {

// The granules of one slot.
class Granules {
 public:
  SHOAL_DEVICE Granules(const Workspace& workspace, int slot) {
    // Indices that are known when compiling keep the launch's parameters out of local memory.
    Index start = workspace.starts[0];
    int before = 0;
    SHOAL_UNROLL
    for (int part = 1; part < Workspace::max_parts; ++part) {
      if (slot < workspace.ends[part - 1]) continue;
      start = workspace.starts[part];
      before = workspace.ends[part - 1];
    }
    part_ = workspace.data + start;
    first_ = (slot - before) * workspace.slot_granules;
    end_ = first_ + workspace.slot_granules;
  }

  [[nodiscard]] SHOAL_DEVICE unsigned char* data() const { return part_ + first_ * Workspace::granule_bytes; }

  // In rising order, so that of the blocks that get in each other's way the furthest succeeds.
  [[nodiscard]] SHOAL_DEVICE bool try_take() const {
    SHOAL_UNROLL_BY(1)
    for (int word = first_ / word_bits; word * word_bits < end_; ++word) {
      if (try_lock(locks(word), bits(word))) continue;
      give_back_below(word * word_bits);
      return false;
    }
    return true;
  }

  SHOAL_DEVICE void give_back() const { give_back_below(end_); }

 private:
  using Word = unsigned long long;
  static constexpr int word_bits = 64;

  SHOAL_DEVICE void give_back_below(int end) const {
    SHOAL_UNROLL_BY(1)
    for (int word = first_ / word_bits; word * word_bits < end; ++word) unlock(locks(word), bits(word));
  }

  [[nodiscard]] SHOAL_DEVICE Word* locks(int word) const { return reinterpret_cast<Word*>(part_) - 1 - word; }

  [[nodiscard]] SHOAL_DEVICE Word bits(int word) const {
    const int below = first_ - word * word_bits;
    const int above = (word + 1) * word_bits - end_;
    return (~Word{0} << (below > 0 ? below : 0)) & (~Word{0} >> (above > 0 ? above : 0));
  }

  unsigned char* part_;
  int first_;
  int end_;
};

template <class K>
class WorkspaceSlot {
 public:
  // It looks first at the slot `likely`, if it is given one.
  SHOAL_DEVICE WorkspaceSlot(const Block<K>& block, const Workspace& workspace, int likely = -1)
      : block_(block), workspace_(workspace), number_(block.template region<typename K::SlotNumber, int>()) {
    if (block.thread == 0) {
      const int slots = workspace.ends[Workspace::max_parts - 1];
      // The block that this one replaces has most likely left a slot there.
      int number = (likely < 0 ? multiprocessor_index() * slots / workspace.multiprocessors : likely) % slots;
      while (!Granules(workspace, number).try_take()) number = (number + 1) % slots;
      number_ = number;
    }
    // After a warp's barrier alone, the compiler would doubt at every shuffle that the lanes have met again.
    block_barrier();
  }
  WorkspaceSlot(const WorkspaceSlot&) = delete;
  WorkspaceSlot& operator=(const WorkspaceSlot&) = delete;

  SHOAL_DEVICE ~WorkspaceSlot() {
    Block<K>::barrier();
    if (block_.thread == 0) Granules(workspace_, number_).give_back();
  }

  [[nodiscard]] SHOAL_DEVICE Operand operand() const { return {Granules(workspace_, number_).data(), {0}}; }

 private:
  const Block<K>& block_;
  const Workspace& workspace_;
  int& number_;
};

}  // namespace shoal::device
