// One member's share of a large product or sum, cut into sections that fit its cap.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "matrix_pieces.hpp"

namespace shoal::detail::group {

/// Some rows and columns of a result, and some of the terms that each of its entries sums.
struct Section {
  Span rows;
  Span columns;
  Span terms;
};

/// A matrix, and the submatrix of it that a section involves.
struct Feed {
  const MatrixPieces* matrix = nullptr;
  std::function<Submatrix(const Section&)> submatrix;
};

struct Sweep {
  std::size_t member = 0;
  Section share;
  Size terms_at_once = 1;
  Span Section::*streamed =
      &Section::columns;  // is cut even if all would fit, so that copies overlap the work
  std::vector<Feed> inputs;
  Feed output;
  std::complex<double> alpha;
  std::complex<double> beta;
  /// Makes one update, given the section's count of terms and a block of each input.
  std::function<void(const Update&, Size, std::span<const Block>, Stream)> work;
  Section section = share;  // only its counts matter

  /// The bytes that must enter or leave the member, however much room it has.
  [[nodiscard]] Size least_traffic() const;
  /// The device memory that the sections take.
  [[nodiscard]] Size buffer_bytes() const;
  /// Makes the sections small enough, or as small as they can be.
  void fit(Size room);
  /// Returns the bytes that entered or left the member.
  Size run(Port& port, std::byte* buffers, const std::atomic<bool>& stop) const;
};

/// A little over half, so that large sections stay multiples of what a GEMM's own kernels take.
Size halved(Size count);

}  // namespace shoal::detail::group
