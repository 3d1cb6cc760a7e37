// A matrix's way to and from host memory.
#include "agreement.hpp"
#include "refuse.hpp"
#include "transfer.hpp"

namespace shoal::large {
namespace {

void check_root(const Ranks& ranks, int root) {
  check_same(ranks, "the root", {root});
  if (root < 0 || root >= ranks.size()) refuse("the root is {}, but there are {} ranks", root, ranks.size());
}

/// A whole matrix in the root's memory.
class HostMatrix {
 public:
  HostMatrix(const Part& part, const void* values, const Whole& whole)
      : part_(part), values_(static_cast<std::byte*>(const_cast<void*>(values))), root_(whole.root) {
    check_root(part.ranks(), root_);
    together(part.ranks(), [&] {
      if (part.ranks().rank() == root_ && !part.empty()) steps_ = checked_steps(whole.layout);
    });
  }

  void copy(Way way) const {
    if (part_.empty()) return;
    const Index bytes = bytes_of(part_.type());
    if (part_.ranks().size() == 1 && steps_.down == 1) {
      const Runs up{values_,  steps_.across * bytes, part_.data(), part_.ld() * bytes, part_.m() * bytes,
                    part_.n()};
      const Runs down{up.to, up.to_pitch, values_, up.from_pitch, up.width, up.count};
      return part_.site().store().copy(way, way == Way::to_device ? up : down);
    }
    const auto work = [&](const Piece& piece, void* elements) {
      void* const corner = values_ + (piece.row * steps_.down + piece.column * steps_.across) * bytes;
      const Steps packed{1, piece.rows};
      if (way == Way::to_device)
        return copy_entries(part_.type(), piece.rows, piece.columns, corner, steps_, elements, packed);
      copy_entries(part_.type(), piece.rows, piece.columns, elements, packed, corner, steps_);
    };
    const End root{[this](const Piece&) { return root_; }, work};
    if (way == Way::to_device) return relay(part_, false, root, target(part_));
    relay(part_, false, source(part_), root);
  }

 private:
  [[nodiscard]] Steps checked_steps(const Layout& layout) const {
    if (values_ == nullptr) refuse("the root's pointer to {} is null", part_.text());
    const bool by_rows = layout.kind() == Layout::Kind::row_major;
    if (!by_rows && layout.kind() != Layout::Kind::column_major)
      refuse("a large matrix in host memory must be column-major or row-major");
    const Index packed = by_rows ? part_.n() : part_.m();
    const Index ld = layout.ld().value_or(packed);
    if (ld < packed)
      refuse("the leading dimension is {}, but {} needs at least {}", ld, part_.text(), packed);
    return by_rows ? Steps{ld, 1} : Steps{1, ld};
  }

  const Part& part_;
  std::byte* values_;
  int root_;
  Steps steps_;
};

}  // namespace

Matrix::Matrix(const Grid& grid, Type type, Index rows, Index columns) {
  check_same(grid.ranks(), "a matrix's type or shape", {static_cast<Index>(type), rows, columns});
  part_ = std::make_unique<Part>(*grid.site_, type, rows, columns);
}

Matrix::Matrix(std::unique_ptr<Part> part) : part_(std::move(part)) {}
Matrix::Matrix(const Matrix& other) : part_(std::make_unique<Part>(copy_of(Part::of(other)))) {}
Matrix::Matrix(Matrix&& other) noexcept = default;
Matrix::~Matrix() = default;

Matrix& Matrix::operator=(Matrix other) noexcept {
  part_ = std::move(other.part_);
  return *this;
}

Type Matrix::type() const { return Part::of(*this).type(); }
Index Matrix::rows() const { return Part::of(*this).m(); }
Index Matrix::columns() const { return Part::of(*this).n(); }
std::vector<Value> Matrix::diagonal() const { return diagonal_of(Part::of(*this)); }

std::vector<Piece> Matrix::own_pieces() const {
  const Part& part = Part::of(*this);
  std::vector<Piece> pieces;
  part.for_each_piece(false, [&](const Piece& piece) {
    if (part.owns(piece.row, piece.column)) pieces.push_back(piece);
  });
  return pieces;
}

// NOLINTBEGIN(readability-make-member-function-const): they change the entries, through the handle
void Matrix::fill(const std::function<void(const Piece&)>& write) {
  pass_over(Part::of(*this), {.writes = true}, write);
}

void Matrix::update(const std::function<void(const Piece&)>& change) {
  pass_over(Part::of(*this), {.reads = true, .writes = true}, change);
}

void Matrix::scatter_from(const void* values, const Whole& whole) {
  HostMatrix(Part::of(*this), values, whole).copy(Way::to_device);
}
// NOLINTEND(readability-make-member-function-const)

void Matrix::visit(const std::function<void(const Piece&)>& read) const {
  pass_over(Part::of(*this), {.reads = true}, read);
}

void Matrix::gather_into(void* values, const Whole& whole) const {
  HostMatrix(Part::of(*this), values, whole).copy(Way::to_host);
}

void Matrix::prepare_gather(Type type, int root, const std::function<void()>& make_room) const {
  const Part& part = Part::of(*this);
  check_root(part.ranks(), root);
  together(part.ranks(), [&] {
    if (type != part.type()) refuse("{} cannot be gathered as {}", part.text(), generator::name(type));
    if (part.ranks().rank() == root) make_room();
  });
}

Matrix adjoint(const Matrix& a) { return Part::whole(adjoint_of(Part::of(a))); }

}  // namespace shoal::large
