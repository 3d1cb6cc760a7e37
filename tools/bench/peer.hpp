// Other libraries' solvers, which are timed on Shoal's data.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "workload.hpp"

namespace shoal::bench {

/// One way that a peer has of solving a problem.
struct Solver {
  std::string name;
  /// Overwrites A, finds B in X, and reads pointer arrays.
  bool in_place = true;
  /// Is so slow that only a leading part of the batch is timed. It reads no pointer arrays, and cuts what it
  /// is given into calls of a size that it can take.
  bool slow = false;
  /// Queues its work on the default stream.
  std::function<void(const Batch&)> run;
  /// If it is given, puts a whole batch's inputs where `run` wants them. It is not timed.
  std::function<void(const Batch&)> prepare = {};
};

class Peer {
 public:
  Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  virtual ~Peer() = default;

  /// The library's name and version.
  [[nodiscard]] virtual std::string release() const = 0;

  /// None if the peer does not take the problem. Setting up belongs here, where it is not timed; the solvers
  /// last until the next call.
  virtual std::vector<Solver> solvers(const generator::Problem& problem, std::int64_t batch) = 0;
};

// Each throws if the peer cannot run here.
std::unique_ptr<Peer> open_cublas(const Engine& engine);
std::unique_ptr<Peer> open_cusolver(const Engine& engine);
std::unique_ptr<Peer> open_cusparse(const Engine& engine);
std::unique_ptr<Peer> open_magma(const std::string& library, const Engine& engine, const Arena& arena);
std::unique_ptr<Peer> open_cusolverdx(const std::filesystem::path& folder, const Engine& engine,
                                      const Arena& arena);

/// A peer that factors writes pivots, even for a problem that keeps none.
class SparePivots {
 public:
  explicit SparePivots(const Engine& engine) : engine_(engine) {}

  void make_room(const generator::Problem& problem, std::int64_t batch) {
    const auto needed = static_cast<std::size_t>(batch * problem.n());
    if (!buffer_ || buffer_->size() < needed) buffer_.emplace(engine_, needed);
  }

  [[nodiscard]] std::int32_t* data() { return buffer_ ? buffer_->data() : nullptr; }

  /// The batch's own, if it has them.
  [[nodiscard]] std::int32_t* of(const Batch& batch) {
    const Matrices* own = batch.find("pivots");
    return own != nullptr ? reinterpret_cast<std::int32_t*>(own->data) : data();
  }

 private:
  const Engine& engine_;
  std::optional<Buffer<std::int32_t>> buffer_;
};

/// What an adapter's table holds for the problem's operation.
template <class Routine, std::size_t Count>
std::optional<Routine> routine_for(const generator::Problem& problem,
                                   const std::pair<std::string_view, Routine> (&table)[Count]) {
  for (const auto& [name, routine] : table) {
    if (name == problem.operation().name) return routine;
  }
  return std::nullopt;
}

/// A flag or an enumeration, by its key in the text form. It is false, or the first, if the operation lacks
/// it.
template <class T>
T option(const generator::Problem& problem, std::string_view name) {
  for (const generator::Key& key : problem.operation().fields.keys) {
    if (key.field->name == name) return generator::from_value<T>(problem.value(*key.field));
  }
  return {};
}

/// For a library that factors with one routine, and solves from the factors with another.
struct Steps {
  bool factors = false;
  bool solves = false;
};

/// Whether LAPACK's and BLAS's conventions can state a problem: column-major matrices, a solution over B,
/// and no rcond.
inline bool is_conventional(const generator::Problem& problem) {
  namespace field = generator::field;
  const auto by_columns = [&](const generator::FieldOf<Layout>& layout) {
    return problem[layout].kind() == Layout::Kind::column_major ||
           problem[layout].kind() == Layout::Kind::pointers;
  };
  return by_columns(field::a) && by_columns(field::b) && by_columns(field::x) &&
         (!problem.has(field::b) || problem[field::x] == problem[field::b]) &&
         !option<bool>(problem, "rcond");
}

inline bool is_packed(const generator::Problem& problem) {
  return std::ranges::all_of(signature_of(problem).operands,
                             [](const generator::Shape& shape) { return shape.layout == Layout{}; });
}

inline bool exchanges_rows(const generator::Problem& problem) {
  return option<Pivoting>(problem, "pivoting") == Pivoting::partial;
}

}  // namespace shoal::bench
