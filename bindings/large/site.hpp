// What a Grid is on one rank: its place among the others, its memory and its library.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "axis.hpp"
#include "store.hpp"

namespace shoal::large {

class Routines;

/// The ranks fill the grid column by column.
class Site : public std::enable_shared_from_this<Site> {
 public:
  Site(std::shared_ptr<const Ranks> ranks, const GridOptions& options);
  ~Site();

  [[nodiscard]] const Ranks& ranks() const { return *ranks_; }
  [[nodiscard]] const Store& store() const { return *store_; }
  [[nodiscard]] Routines& routines() const { return *routines_; }
  [[nodiscard]] Library library() const { return library_; }
  /// Whether the library deals out blocks, even if only to one rank.
  [[nodiscard]] bool distributed() const {
    return library_ == Library::cusolver_mp || library_ == Library::scalapack;
  }

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return ranks_->size() / rows_; }
  [[nodiscard]] Axis row_axis(Index size) const { return {size, block_, rows_, ranks_->rank() % rows_}; }
  [[nodiscard]] Axis column_axis(Index size) const {
    return {size, block_, columns(), ranks_->rank() / rows_};
  }

  /// Collective, and refused on all ranks unless each has room. The memory is zero, and never null.
  Memory allocate(Index bytes, const std::string& what);
  /// The same for one call of the library. On a GPU it is not cleared.
  Memory workspace(Index bytes);
  [[nodiscard]] Index largest_workspace() const { return largest_workspace_; }

 private:
  void arrange(const GridOptions& options);
  void open_device(const GridOptions& options);
  Memory take(Index bytes, const std::string& what, bool cleared);

  std::shared_ptr<const Ranks> ranks_;
  Library library_ = Library::cusolver;
  int rows_ = 1;
  Index block_ = INT32_MAX;
  Index cap_ = INT64_MAX;
  std::atomic<Index> held_ = 0;
  Index largest_workspace_ = 0;
  std::unique_ptr<Store> store_;
  std::unique_ptr<Routines> routines_;
};

}  // namespace shoal::large
