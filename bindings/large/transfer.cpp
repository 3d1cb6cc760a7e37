#include "transfer.hpp"

#include <cmath>

#include "agreement.hpp"
#include "routines.hpp"

namespace shoal::large {
namespace {

Piece mirrored(const Piece& piece) {
  return {.row = piece.column, .column = piece.row, .rows = piece.columns, .columns = piece.rows};
}

/// Copies this rank's entries of the line to or from their places among all of the line's elements.
void copy_line(const Part& part, const Line& line, Way way, std::byte* elements) {
  const Index bytes = bytes_of(part.type());
  const Index pitch = ((line.down ? 1 : 0) + (line.across ? part.ld() : 0)) * bytes;
  for (Index k = 0, count = 0; k < line.count; k += count) {
    const Index i = line.row + (line.down ? k : 0);
    const Index j = line.column + (line.across ? k : 0);
    count = line.count - k;
    if (line.down) count = std::min(count, part.rows().adjoining(i));
    if (line.across) count = std::min(count, part.columns().adjoining(j));
    if (!part.owns(i, j)) continue;
    void* const held = part.address(i, j);
    void* const packed = elements + k * bytes;
    part.site().store().copy(way, way == Way::to_host ? Runs{held, pitch, packed, bytes, bytes, count}
                                                      : Runs{packed, bytes, held, pitch, bytes, count});
  }
}

}  // namespace

void pass_over(const Part& part, Pass pass, const std::function<void(const Piece&)>& work) {
  together(part.ranks(), [&] {
    std::vector<Value> values(part.largest_piece());
    std::vector<std::byte> elements(values.size() * bytes_of(part.type()));
    part.for_each_piece(pass.by_rows, [&](Piece piece) {
      if (!part.owns(piece.row, piece.column)) return;
      piece.values = std::span(values).first(piece.rows * piece.columns);
      if (pass.reads) {
        part.download(piece, elements.data());
        widen(part.type(), elements.data(), piece.values);
      } else {
        std::fill(piece.values.begin(), piece.values.end(), 0.0);
      }
      work(piece);
      if (!pass.writes) return;
      narrow(part.type(), piece.values, elements.data());
      part.upload(piece, elements.data());
    });
  });
}

End source(const Part& part) {
  return {[&part](const Piece& piece) { return part.owner(piece.row, piece.column); },
          [&part](const Piece& piece, void* elements) { part.download(piece, elements); }};
}

End target(const Part& part) {
  return {source(part).rank, [&part](const Piece& piece, void* elements) { part.upload(piece, elements); }};
}

void relay(const Part& part, bool by_rows, const End& from, const End& to) {
  const Ranks& ranks = part.ranks();
  std::vector<std::byte> buffer;
  together(ranks, [&] { buffer.resize(part.largest_piece() * bytes_of(part.type())); });
  HeldFault fault;
  part.for_each_piece(by_rows, [&](const Piece& piece) {
    const int sender = from.rank(piece);
    const int receiver = to.rank(piece);
    const auto elements = std::span(buffer).first(piece.rows * piece.columns * bytes_of(part.type()));
    if (ranks.rank() == sender) {
      fault.attempt([&] { from.work(piece, elements.data()); });
      if (sender != receiver) ranks.send(elements, receiver);
    }
    if (ranks.rank() == receiver) {
      if (sender != receiver) ranks.receive(elements, sender);
      fault.attempt([&] { to.work(piece, elements.data()); });
    }
  });
  fault.raise_together(ranks);
}

// An entry's owner and local place do not depend on the matrix's size, so nothing travels.
Part resized(const Part& part, Index rows, Index columns) {
  Part result(part.site(), part.type(), rows, columns);
  const Index bytes = bytes_of(part.type());
  together(part.ranks(), [&] {
    part.site().store().copy(Way::within_device,
                             {part.data(), part.ld() * bytes, result.data(), result.ld() * bytes,
                              std::min(part.rows().own_size(), result.rows().own_size()) * bytes,
                              std::min(part.columns().own_size(), result.columns().own_size())});
  });
  return result;
}

Part adjoint_of(const Part& part) {
  Part result(part.site(), part.type(), part.n(), part.m());
  if (part.empty() || part.site().routines().write_adjoint(part, result)) return result;
  std::vector<std::byte> turned;
  const auto place = [&](const Piece& piece, void* elements) {
    turned.resize(part.largest_piece() * bytes_of(part.type()));
    copy_entries(part.type(), piece.rows, piece.columns, elements, {1, piece.rows}, turned.data(),
                 {piece.columns, 1});
    conjugate(part.type(), turned.data(), piece.rows * piece.columns);
    result.upload(mirrored(piece), turned.data());
  };
  relay(part, false, source(part),
        {[&](const Piece& piece) { return result.owner(piece.column, piece.row); }, place});
  return result;
}

Part identity(Site& site, Type type, Index rows, Index columns) {
  Part result(site, type, rows, columns);
  write_diagonal(result, std::vector<Value>(result.order(), 1.0));
  return result;
}

void fill_with_nan(const Part& part) {
  pass_over(part, {.writes = true},
            [](const Piece& piece) { std::ranges::fill(piece.values, Value(NAN, NAN)); });
}

void keep_triangle(const Part& part, Triangle triangle) {
  pass_over(part, {.reads = true, .writes = true}, [&](const Piece& piece) {
    piece.for_each([&](Index i, Index j, Value& value) {
      if (triangle == Triangle::lower ? i < j : i > j) value = 0;
    });
  });
}

std::vector<Value> read_line(const Part& part, const Line& line) {
  std::vector<Value> values;
  together(part.ranks(), [&] {
    values.resize(line.count);
    std::vector<std::byte> elements(line.count * bytes_of(part.type()));
    copy_line(part, line, Way::to_host, elements.data());
    widen(part.type(), elements.data(), values);
  });
  merge(part.ranks(), values);
  return values;
}

void write_diagonal(const Part& part, const std::vector<Value>& values) {
  together(part.ranks(), [&] {
    std::vector<std::byte> elements(values.size() * bytes_of(part.type()));
    narrow(part.type(), values, elements.data());
    copy_line(part, {.count = part.order()}, Way::to_device, elements.data());
  });
}

std::vector<Value> make_diagonal_real(const Part& part) {
  std::vector<Value> diagonal = diagonal_of(part);
  if (is_real(part.type())) return diagonal;
  for (Value& value : diagonal) value = value.real();
  write_diagonal(part, diagonal);
  return diagonal;
}

}  // namespace shoal::large
