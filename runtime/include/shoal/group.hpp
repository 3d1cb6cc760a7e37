// Several devices behind one call.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

#include <shoal/arguments.hpp>
#include <shoal/descriptors.hpp>
#include <shoal/engine.hpp>
#include <shoal/plan.hpp>
#include <shoal/stream.hpp>

namespace shoal {

class Group;

/// How one member of a group reaches another's memory.
enum class Route {
  same_device,
  peer,  ///< Directly, over NVLink or PCIe.
  host,  ///< Through host memory, which is slower.
};

/// How a DistributedMatrix lies on a group. Shares are even, and in the order of the members.
enum class Split { rows, columns, replicated };

/// How a group shares out C = alpha op(A) op(B) + beta C.
enum class Distribution {
  automatic,  ///< Of those that leave the fewest members idle, the one that moves the fewest bytes.
  columns,    ///< Each member takes all of op(A), and some columns of op(B) and C.
  rows,       ///< Each takes all of op(B), and some rows of op(A) and C.
  inner,      ///< Each takes some columns of op(A) and those rows of op(B); the products are then summed.
};

/// The block of a DistributedMatrix that one member holds, packed and column-major. Null if it is empty.
template <class T>
struct Part {
  T* data = nullptr;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::int64_t first_column = 0;
  std::int64_t columns = 0;
};

namespace detail::group {

class Members;
struct Access;
struct Distributed;

std::shared_ptr<const Distributed> distribute(const Group& group, ElementType element, std::int64_t rows,
                                              std::int64_t columns, Split split);
Part<void> part_of(const Distributed& matrix, std::size_t member);

}  // namespace detail::group

/// A matrix that stays on a group's members between calls. Move-only, and free to outlive the group.
template <class T>
class DistributedMatrix {
  static_assert(detail::element_of<T>() != ElementType::i32);

 public:
  /// Not initialised: fill it with Group::copy or Group::gemm, or through its parts.
  DistributedMatrix(const Group& group, std::int64_t rows, std::int64_t columns, Split split)
      : state_(detail::group::distribute(group, detail::element_of<T>(), rows, columns, split)) {}
  DistributedMatrix(DistributedMatrix&&) noexcept = default;
  DistributedMatrix& operator=(DistributedMatrix&&) noexcept = default;

  [[nodiscard]] Part<T> part(std::size_t member) { return typed<T>(member); }
  [[nodiscard]] Part<const T> part(std::size_t member) const { return typed<const T>(member); }

 private:
  friend class MatrixView;

  template <class U>
  [[nodiscard]] Part<U> typed(std::size_t member) const {
    const Part<void> part = detail::group::part_of(*state_, member);
    return {static_cast<U*>(part.data), part.first_row, part.rows, part.first_column, part.columns};
  }

  std::shared_ptr<const detail::group::Distributed> state_;
};

/// Names a large matrix for one call: `{data, rows, columns}`, or a DistributedMatrix.
class MatrixView {
 public:
  MatrixView() = default;

  /// Column-major, in host memory or on any GPU. `ld` defaults to packed.
  template <class T>
  MatrixView(T* data, std::int64_t rows, std::int64_t columns, std::optional<std::int64_t> ld = {})
      : data_(data), rows_(rows), columns_(columns), ld_(ld), writable_(!std::is_const_v<T>), given_(true) {
    static_assert(detail::element_of<std::remove_const_t<T>>() != ElementType::i32);
  }
  template <class T>
  MatrixView(DistributedMatrix<T>& matrix) : distributed_(matrix.state_.get()), writable_(true) {}
  template <class T>
  MatrixView(const DistributedMatrix<T>& matrix) : distributed_(matrix.state_.get()) {}

 private:
  friend struct detail::group::Access;

  Operand data_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
  std::optional<std::int64_t> ld_;
  const detail::group::Distributed* distributed_ = nullptr;
  bool writable_ = false;
  bool given_ = false;
};

/// C = alpha op_a(A) op_b(B) + beta C. With beta = 0, C is not read; with alpha = 0, neither are A and B.
struct LargeGemm {
  MatrixView a = {};
  MatrixView b = {};
  MatrixView c = {};
  Scalar alpha = {};  ///< 1 unless given.
  Scalar beta = {};   ///< 0 unless given.
  Op op_a = Op::none;
  Op op_b = Op::none;
  Distribution distribution = Distribution::automatic;
};

/// What a large product did.
struct Traffic {
  Distribution distribution = Distribution::automatic;
  std::int64_t bytes = 0;  ///< Copied to, from and between the members.
};

struct GroupOptions {
  /// The members: GPUs, or all Device::host(). Defaults to every GPU. A GPU that is listed again gets
  /// another context.
  std::vector<Device> devices = {};
  /// The bytes of device memory that a call may take on each member, a plan's workspace included. Defaults
  /// to half of what is free when the group is made.
  std::optional<std::int64_t> memory_cap = {};
  /// For the kernels of members that a plan was not made for. Its `device` is ignored.
  EngineOptions engine = {};
};

/// Runs one call on several devices, with operands in host memory, pinned or not, or on any GPU.
///
/// Each call follows the stream's earlier work, and has finished when it returns or throws. Copies of a group
/// share its members, and calls from several threads take turns.
class Group {
 public:
  /// Turns on peer access between the members wherever the hardware allows.
  explicit Group(const GroupOptions& options = {});

  /// Splits the batch evenly. The results are those of Plan::run.
  void run(const Plan& plan, const Arguments& arguments, Stream stream = {}) const;

  // NOLINTNEXTLINE(modernize-use-nodiscard): the result is only a report
  Traffic gemm(const LargeGemm& product, Stream stream = {}) const;

  /// Copies between matrices of one shape and type: to fill, read or rearrange a DistributedMatrix.
  void copy(const MatrixView& from, const MatrixView& to, Stream stream = {}) const;

  /// The members' devices, with their ordinals.
  [[nodiscard]] std::vector<Device> devices() const;
  /// How member `from` reaches the memory of member `to`.
  [[nodiscard]] Route route(std::size_t from, std::size_t to) const;

 private:
  friend struct detail::group::Access;
  explicit Group(std::shared_ptr<detail::group::Members> members);

  std::shared_ptr<detail::group::Members> members_;
};

}  // namespace shoal
