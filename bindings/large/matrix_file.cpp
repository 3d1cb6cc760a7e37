// A matrix's way to and from a .npy file.
#include <cerrno>
#include <fstream>
#include <system_error>

#include "array_slice.hpp"
#include "npy.hpp"
#include "output_file.hpp"
#include "refuse.hpp"
#include "transfer.hpp"

namespace shoal::large {
namespace {

std::unique_ptr<files::Array> open_matrix(std::ifstream& stream, const std::string& path,
                                          std::optional<Type> type) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error))
    refuse("{}: {}", path, error ? error.message() : "not a regular file; give a .npy file");
  // A buffer would read on into other ranks' parts.
  stream.rdbuf()->pubsetbuf(nullptr, 0);
  stream.open(path, std::ios::binary);
  if (!stream) refuse("{}: {}", path, std::generic_category().message(errno));
  std::unique_ptr<files::Array> array = files::open_npy(stream, path);
  const files::ArrayInfo& info = array->info();
  if (info.shape.empty() || info.shape.size() > 2)
    refuse("{}: the shape is {}, but must be (m,) or (m, n)", path, files::shape_text(info.shape));
  if (type && is_real(*type) && !is_real(info.type))
    refuse("{}: the entries are complex, so {} would lose their imaginary parts", path,
           generator::name(*type));
  return array;
}

}  // namespace

Matrix Matrix::load(const Grid& grid, const std::filesystem::path& path, std::optional<Type> type) {
  std::ifstream stream;
  std::unique_ptr<files::Array> array;
  together(grid.ranks(), [&] { array = open_matrix(stream, path, type); });
  const files::ArrayInfo& info = array->info();
  const files::Index extents{1, info.shape[0], info.shape.size() == 2 ? info.shape[1] : 1};
  Matrix matrix(grid, type.value_or(info.type), extents[1], extents[2]);

  std::vector<Value> scratch;
  pass_over(Part::of(matrix), {.writes = true, .by_rows = !info.fortran_order}, [&](const Piece& piece) {
    files::read_slice(
        *array, extents, {{0, piece.row, piece.column}, {1, piece.rows, piece.columns}}, scratch,
        [&](Index, Index i, Index j, Value value) { piece.values[j * piece.rows + i] = value; });
  });
  return matrix;
}

// One rank writes, since on NFS ranks that write to one page of a file undo each other's work.
void Matrix::save(const std::filesystem::path& path) const {
  const Part& part = Part::of(*this);
  const Index bytes = bytes_of(part.type());
  std::optional<files::OutputFile> file;
  std::vector<std::byte> by_rows;
  together(part.ranks(), [&] {
    if (part.ranks().rank() != 0) return;
    file.emplace(path, files::dtype_of(part.type()), files::Shape{part.m(), part.n()});
    by_rows.resize(part.largest_piece() * bytes);
  });
  const auto write = [&](const Piece& piece, void* elements) {
    copy_entries(part.type(), piece.rows, piece.columns, elements, {1, piece.rows}, by_rows.data(),
                 {piece.columns, 1});
    files::for_each_run(
        {1, part.m(), part.n()}, {{0, piece.row, piece.column}, {1, piece.rows, piece.columns}},
        [&](Index to, Index from, Index count) {
          file->write<std::byte>(to * bytes, std::span(by_rows).subspan(from * bytes, count * bytes));
        });
  };
  relay(part, true, source(part), {[](const Piece&) { return 0; }, write});
  together(part.ranks(), [&] {
    if (!file) return;
    file->close();
    file->commit();
  });
}

}  // namespace shoal::large
