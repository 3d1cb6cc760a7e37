// One member's share of a large product or sum, cut into tiles that fit its cap.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "spread.hpp"

namespace shoal::detail::group {

/// Some rows and columns of a result, and some of the terms that each of its entries sums.
struct Tile {
  Span rows;
  Span columns;
  Span terms;
};

/// A matrix, and the patch of it that a tile involves.
struct Feed {
  const MatrixPieces* matrix = nullptr;
  std::function<Patch(const Tile&)> patch;
};

struct Sweep {
  std::size_t member = 0;
  Tile share;
  Size terms_at_once = 1;
  Span Tile::*streamed = &Tile::columns;  // is cut even if all would fit, so that copies overlap the work
  std::vector<Feed> inputs;
  Feed output;
  std::complex<double> alpha;
  std::complex<double> beta;
  /// Makes one update, given the tile's count of terms and a block of each input.
  std::function<void(const Update&, Size, std::span<const Block>, Stream)> work;
  Tile tile = share;  // only its counts matter

  /// The bytes that must enter or leave the member, however much room it has.
  [[nodiscard]] Size least_traffic() const;
  /// The device memory that the tiles take.
  [[nodiscard]] Size buffer_bytes() const;
  /// Makes the tiles small enough, or as small as they can be.
  void fit(Size room);
  /// Returns the bytes that entered or left the member.
  Size run(Port& port, std::byte* buffers, const std::atomic<bool>& stop) const;
};

/// A little over half, so that large tiles stay multiples of what a GEMM's own kernels take.
Size halved(Size count);

}  // namespace shoal::detail::group
