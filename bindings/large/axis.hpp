// The block-cyclic distribution of a matrix's rows or of its columns, as ScaLAPACK and cuSOLVERMp have it.
#pragma once

#include <algorithm>
#include <vector>

#include <shoal/large.hpp>

namespace shoal::large {

/// Consecutive indices within one block.
struct Stretch {
  Index first = 0;
  Index count = 0;
};

/// Block b belongs to the grid's row, or column, b mod `parts`. Each keeps its blocks end to end.
struct Axis {
  Index size = 0;
  Index block = 1;
  int parts = 1;
  int own = 0;

  [[nodiscard]] int owner(Index index) const { return static_cast<int>(index / block % parts); }
  [[nodiscard]] bool owns(Index index) const { return owner(index) == own; }
  [[nodiscard]] Index local(Index index) const { return index / block / parts * block + index % block; }
  [[nodiscard]] Index rest_of_block(Index index) const { return block - index % block; }
  /// How many indices from this one on lie end to end on its owner.
  [[nodiscard]] Index adjoining(Index index) const {
    return parts == 1 ? size - index : rest_of_block(index);
  }

  [[nodiscard]] Index size_on(int part) const {
    const Index round = block * parts;
    return size / round * block + std::clamp<Index>(size % round - part * block, 0, block);
  }
  [[nodiscard]] Index own_size() const { return size_on(own); }

  /// Long blocks are cut, to bound the host memory that a piece takes. A power of two would make the
  /// transposition of a piece miss the caches.
  [[nodiscard]] Index longest_stretch() const { return std::min(size, block <= 1024 ? block : 500); }

  [[nodiscard]] std::vector<Stretch> stretches() const {
    std::vector<Stretch> all;
    for (Index first = 0; first < size; first += all.back().count)
      all.push_back({first, std::min({size - first, rest_of_block(first), longest_stretch()})});
    return all;
  }
};

}  // namespace shoal::large
