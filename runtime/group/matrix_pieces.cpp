#include "matrix_pieces.hpp"

#include <algorithm>
#include <cstdint>

#include "plan/footprint.hpp"
#include "problem/problem.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::detail::group {
namespace {

Span common(const Span& left, const Span& right) {
  const Size first = std::max(left.first, right.first);
  return {first, std::max<Size>(0, std::min(left.end(), right.end()) - first)};
}

Submatrix common(const Submatrix& left, const Submatrix& right) {
  return {common(left.rows, right.rows), common(left.columns, right.columns)};
}

void check_shape(std::string_view name, const MatrixPieces& matrix, Size ld) {
  if (std::min(matrix.rows, matrix.columns) < 0 || std::max(matrix.rows, matrix.columns) > INT32_MAX)
    refuse("{} is {} x {}, but each size must be from 0 to {}", name, matrix.rows, matrix.columns, INT32_MAX);
  if (ld < matrix.rows || ld > INT32_MAX) {
    refuse("the leading dimension of {} is {}, but must be from its {} rows to {}", name, ld, matrix.rows,
           INT32_MAX);
  }
  // Far beyond any memory, and low enough that sums of such sizes cannot overflow.
  if (ld * matrix.columns > (Size{1} << 50) / matrix.element())
    refuse("{} has {} columns of {} elements, which no memory holds", name, matrix.columns, ld);
}

}  // namespace

Size MatrixPieces::element() const { return generator::element_bytes(type); }

const Piece* MatrixPieces::holder(const Submatrix& submatrix, std::size_t member) const {
  const auto found = std::ranges::find_if(pieces, [&](const Piece& piece) {
    return piece.owner == member && common(piece.submatrix, submatrix) == submatrix;
  });
  return found == pieces.end() ? nullptr : &*found;
}

Block MatrixPieces::block(const Piece& piece, const Submatrix& submatrix) const {
  const Size row = submatrix.rows.first - piece.submatrix.rows.first;
  const Size column = submatrix.columns.first - piece.submatrix.columns.first;
  return {piece.block.data + (column * piece.block.ld + row) * element(), piece.block.ld};
}

std::vector<const Piece*> MatrixPieces::ends(Direction direction, std::size_t member) const {
  if (replicated && direction == Direction::load) return {&pieces[member]};
  std::vector<const Piece*> all;
  // Each starts with a piece of its own, so that the members do not all call on one at once.
  for (std::size_t i = 0; i < pieces.size(); ++i) all.push_back(&pieces[(member + i) % pieces.size()]);
  return all;
}

std::vector<Box> MatrixPieces::boxes(Direction direction, const Submatrix& submatrix, Size ld,
                                     std::size_t member, const Piece* in_place) const {
  std::vector<Box> found;
  for (const Piece* piece : ends(direction, member)) {
    const Submatrix part = common(piece->submatrix, submatrix);
    if (piece == in_place || part.area() == 0) continue;
    const Size row = part.rows.first - submatrix.rows.first;
    const Size column = part.columns.first - submatrix.columns.first;
    found.push_back({.home = block(*piece, part).data,
                     .offset = (column * ld + row) * element(),
                     .width = part.rows.count * element(),
                     .inner = {part.columns.count, piece->block.ld * element(), ld * element()}});
  }
  return found;
}

Size MatrixPieces::foreign_bytes(Direction direction, const Submatrix& submatrix, std::size_t member) const {
  Size bytes = 0;
  for (const Piece* piece : ends(direction, member)) {
    if (piece->owner != member) bytes += common(piece->submatrix, submatrix).area() * element();
  }
  return bytes;
}

MatrixPieces Access::pieces_of(Members& members, const MatrixView& view, std::string_view name,
                               bool written) {
  const Pointer& pointer = pointer_of(view.data_);
  if (view.distributed_ != nullptr) {
    if (view.distributed_->group.lock().get() != &members)
      refuse("{} is distributed over another group", name);
    if (written && !view.writable_) refuse("{} is const, but is written", name);
    return view.distributed_->whole;
  }
  if (!view.given_) refuse("{} is not given", name);
  MatrixPieces matrix{
      .type = static_cast<Type>(pointer.element), .rows = view.rows_, .columns = view.columns_};
  const Size ld = view.ld_.value_or(view.rows_);
  check_shape(name, matrix, ld);
  if (matrix.rows == 0 || matrix.columns == 0) return matrix;
  if (pointer.address == nullptr) refuse("{} is null, but is {} x {}", name, matrix.rows, matrix.columns);
  if (written && !view.writable_) refuse("{} points to const, but is written", name);

  Piece& piece = matrix.pieces.emplace_back();
  piece.block = {static_cast<std::byte*>(const_cast<void*>(pointer.address)), ld};
  piece.submatrix = {{0, matrix.rows}, {0, matrix.columns}};
  // cuBLAS needs a whole element's alignment, which a std::complex need not have. Such a matrix is copied.
  if (reinterpret_cast<std::uintptr_t>(pointer.address) % matrix.element() != 0) return matrix;
  for (std::size_t member = 0; member < members.size(); ++member) {
    if (members[member].port->locate(pointer.address) == Place::own) piece.owner = member;
  }
  return matrix;
}

std::shared_ptr<const Distributed> distribute(const Group& group, ElementType element, std::int64_t rows,
                                              std::int64_t columns, Split split) {
  if (split < Split::rows || split > Split::replicated)
    refuse("split is {}, which is none of rows, columns, replicated", static_cast<int>(split));
  Members& members = *Access::members(group);
  auto matrix = std::make_shared<Distributed>();
  matrix->group = Access::members(group);
  MatrixPieces& whole = matrix->whole;
  whole = {static_cast<Type>(element), rows, columns, split == Split::replicated};
  check_shape("the matrix", whole, rows);
  const auto turn = members.turn();
  members.each([&](std::size_t member) {
    const auto along = [&](Split axis, Size size) {
      return split == axis ? share_of(size, member, members.size()) : Span{0, size};
    };
    const Submatrix submatrix{along(Split::rows, rows), along(Split::columns, columns)};
    const Size bytes = submatrix.area() * whole.element();
    matrix->memory.push_back(bytes > 0 ? members[member].port->allocate(bytes) : nullptr);
    whole.pieces.push_back({{matrix->memory.back().get(), submatrix.rows.count}, submatrix, member});
  });
  return matrix;
}

Part<void> part_of(const Distributed& matrix, std::size_t member) {
  const std::vector<Piece>& pieces = matrix.whole.pieces;
  if (member >= pieces.size())
    refuse("there is no part {}: the matrix has {}, numbered from 0", member, pieces.size());
  const auto& [rows, columns] = pieces[member].submatrix;
  return {pieces[member].block.data, rows.first, rows.count, columns.first, columns.count};
}

void check_apart(const MatrixPieces& output, std::string_view output_name, const MatrixPieces& input,
                 std::string_view input_name) {
  const auto footprint = [](const MatrixPieces& matrix, const Piece& piece) {
    return Footprint{
        piece.block.data,
        static_cast<int>(matrix.element()),
        {.length = piece.submatrix.rows.count, .count = piece.submatrix.columns.count, .ld = piece.block.ld}};
  };
  for (const Piece& written : output.pieces) {
    for (const Piece& read : input.pieces) {
      if (written.submatrix.area() == 0 || read.submatrix.area() == 0) continue;
      if (written.block.data == read.block.data)
        refuse("{} is {} itself, but must be separate from it", output_name, input_name);
      if (overlap(footprint(output, written), footprint(input, read)))
        refuse("{0} overlaps {1}, but {0} is written, so they may share no memory", output_name, input_name);
    }
  }
}

void follow(Members& members, Stream stream, std::initializer_list<const MatrixPieces*> matrices) {
  std::vector<const void*> addresses;
  for (const MatrixPieces* matrix : matrices) {
    for (const Piece& piece : matrix->pieces) addresses.push_back(piece.block.data);
  }
  members[0].port->follow(stream, addresses);
}

void copy_matrix(Members& members, const MatrixView& from, const MatrixView& to, Stream stream) {
  const MatrixPieces source = Access::pieces_of(members, from, "from", false);
  const MatrixPieces target = Access::pieces_of(members, to, "to", true);
  if (source.type != target.type || source.rows != target.rows || source.columns != target.columns) {
    refuse("from is {} x {} {} and to is {} x {} {}, but they must be alike", source.rows, source.columns,
           generator::name(source.type), target.rows, target.columns, generator::name(target.type));
  }
  check_apart(target, "to", source, "from");
  follow(members, stream, {&source, &target});
  if (source.rows == 0 || source.columns == 0) return;

  // Members fetch what they will own, or else send what they hold; of replicas, each sends a share.
  const bool fetch = target.pieces.front().owner.has_value();
  const Direction direction = fetch ? Direction::load : Direction::store;
  const MatrixPieces& near = fetch ? target : source;
  const MatrixPieces& far = fetch ? source : target;
  members.together([&](std::size_t member, const std::atomic<bool>& /*stop*/) {
    for (const Piece& piece : near.pieces) {
      Submatrix submatrix = piece.submatrix;
      if (near.replicated && !fetch) submatrix.columns = share_of(near.columns, member, members.size());
      if (piece.owner.value_or(0) != member || submatrix.area() == 0) continue;
      const Block block = near.block(piece, submatrix);
      queue_transfer(*members[member].port, direction,
                     {block.data, far.boxes(direction, submatrix, block.ld, member)});
    }
  });
}

}  // namespace shoal::detail::group
