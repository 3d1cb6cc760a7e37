// A large matrix as the pieces that hold it, wherever those are.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "blas.hpp"
#include "members.hpp"
#include "pipeline.hpp"

namespace shoal::detail::group {

struct Submatrix {
  Span rows;
  Span columns;

  [[nodiscard]] Size area() const { return rows.count * columns.count; }
  friend bool operator==(const Submatrix&, const Submatrix&) = default;
};

struct Piece {
  Block block;
  Submatrix submatrix;
  std::optional<std::size_t> owner;  // the member that can compute on it where it lies
};

struct MatrixPieces {
  Type type = Type::f64;
  Size rows = 0;
  Size columns = 0;
  bool replicated = false;  // else the pieces do not overlap
  std::vector<Piece> pieces = {};

  [[nodiscard]] Size element() const;
  /// The piece of the member's own that holds all of the submatrix, if there is one.
  [[nodiscard]] const Piece* holder(const Submatrix& submatrix, std::size_t member) const;
  /// A submatrix within a piece.
  [[nodiscard]] Block block(const Piece& piece, const Submatrix& submatrix) const;
  /// What fills a member's block with a submatrix, or stores the block in every piece that it is not itself
  /// in.
  [[nodiscard]] std::vector<Box> boxes(Direction direction, const Submatrix& submatrix, Size ld,
                                       std::size_t member, const Piece* in_place = nullptr) const;
  /// The bytes of that which do not stay within the member.
  [[nodiscard]] Size foreign_bytes(Direction direction, const Submatrix& submatrix, std::size_t member) const;

 private:
  [[nodiscard]] std::vector<const Piece*> ends(Direction direction, std::size_t member) const;
};

/// The state of a DistributedMatrix.
struct Distributed {
  std::weak_ptr<const Members> group;
  MatrixPieces whole;  // a piece for each member
  std::vector<std::shared_ptr<std::byte>> memory;
};

/// What the group's sources and tests may ask of the public classes.
struct Access {
  static Group make(const GroupOptions& options, const PortFilter& filter);
  static const std::shared_ptr<Members>& members(const Group& group) { return group.members_; }
  /// Refuses a bad view.
  static MatrixPieces pieces_of(Members& members, const MatrixView& view, std::string_view name,
                                bool written);
};

/// Refuses an output that shares memory with an input.
void check_apart(const MatrixPieces& output, std::string_view output_name, const MatrixPieces& input,
                 std::string_view input_name);

/// Waits for the work that the caller has queued on the matrices.
void follow(Members& members, Stream stream, std::initializer_list<const MatrixPieces*> matrices);

void copy_matrix(Members& members, const MatrixView& from, const MatrixView& to, Stream stream);

}  // namespace shoal::detail::group
