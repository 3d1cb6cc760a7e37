#include "site.hpp"

#include <algorithm>

#include "agreement.hpp"
#include "free_memory.hpp"
#include "gpu_store.hpp"
#include "refuse.hpp"
#include "routines.hpp"

namespace shoal::large {
namespace {

constexpr int largest_block = 4096;

Library choose_library(const Ranks& ranks, const GridOptions& options) {
  const bool has_mpi = ranks.communicator().has_value();
  const bool on_host = options.device.is_host();
  const Library on_gpus = ranks.size() > 1 ? Library::cusolver_mp : Library::cusolver;
  const Library on_cpus = has_mpi ? Library::scalapack : Library::lapack;
  const Library library = options.library.value_or(on_host ? on_cpus : on_gpus);

  const std::string_view title = name(library);
  if (on_host != (library == Library::lapack || library == Library::scalapack))
    refuse("{} runs on {}, but the device is {}", title, on_host ? "a GPU" : "the host",
           on_host ? "the host" : "a GPU");
  if (library == Library::scalapack && !has_mpi) refuse("ScaLAPACK needs the ranks of an MPI communicator");
  if (ranks.size() > 1 && (library == Library::lapack || library == Library::cusolver))
    refuse("{} works in one process, but there are {} ranks", title, ranks.size());
  return library;
}

/// The divisor nearest to the square root from below.
int squarest_rows(int ranks) {
  int rows = 1;
  for (int divisor = 2; divisor * divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) rows = divisor;
  }
  return rows;
}

}  // namespace

Site::Site(std::shared_ptr<const Ranks> ranks, const GridOptions& options) : ranks_(std::move(ranks)) {
  if (!ranks_) refuse("a grid's ranks are null");
  check_same(*ranks_, "the grid's kind of device, library, rows or block",
             {options.device.is_host() ? 1 : 0, options.library ? static_cast<Index>(*options.library) : -1,
              options.rows ? *options.rows : INT64_MIN, options.block ? *options.block : INT64_MIN});
  library_ = choose_library(*ranks_, options);
  arrange(options);
  open_device(options);

  std::optional<detail::SharedLibrary> opened;
  together(*ranks_, [&] { opened.emplace(open_library(library_, ranks_.get())); });
  const auto make_on_gpu = library_ == Library::cusolver ? make_cusolver : make_cusolver_mp;
  routines_ = (options.device.is_host() ? make_host_routines : make_on_gpu)(*this, std::move(*opened));
}

Site::~Site() = default;

// cuSOLVERMp gets one column of ranks, as on more its least squares needs right-hand sides in every column.
void Site::arrange(const GridOptions& options) {
  const bool on_host = options.device.is_host();
  rows_ = options.rows.value_or(on_host ? squarest_rows(ranks_->size()) : ranks_->size());
  if (rows_ < 1 || ranks_->size() % rows_ != 0)
    refuse("a grid cannot have {} rows, which must divide its {} ranks", rows_, ranks_->size());
  const int block = options.block.value_or(on_host ? 64 : 512);
  if (block < 1 || block > largest_block)
    refuse("block is {}, but must be from 1 to {}", block, largest_block);
  if (distributed()) block_ = block;
}

void Site::open_device(const GridOptions& options) {
  const std::vector<Index> machines = from_all(*ranks_, {ranks_->machine()});
  const auto neighbours_before = [&](int rank) {
    return static_cast<int>(std::count(machines.begin(), machines.begin() + rank, ranks_->machine()));
  };
  if (options.device.is_host()) {
    store_ = make_host_store();
    // The system grants more than it has, and kills the process that touches it.
    cap_ = static_cast<Index>(detail::free_bytes(Device::host())) / neighbours_before(ranks_->size());
  } else {
    const int gpu = choose_gpu(*ranks_, options.device.ordinal(), neighbours_before(ranks_->rank()));
    together(*ranks_, [&] { store_ = std::make_unique<GpuStore>(gpu); });
  }
  cap_ = options.memory_cap.value_or(cap_);
}

Memory Site::take(Index bytes, const std::string& what, bool cleared) {
  const auto no_room = [&](const std::string& why) {
    return Error(Error::Kind::out_of_memory,
                 fmt::format("{} does not fit: it needs {} bytes on this rank, beside the {} in use, {}. Use "
                             "more ranks{}",
                             what, bytes, held_.load(), why, held_ > 0 ? ", or keep fewer matrices" : ""));
  };
  // The libraries want an address even on a rank that holds nothing.
  const Index rounded = std::max<Index>(bytes, 16);
  Memory memory;
  together(*ranks_, [&] {
    if (held_ > cap_ || bytes > cap_ - held_) throw no_room(fmt::format("and a rank may take {}", cap_));
    try {
      memory = store_->allocate(rounded);
    } catch (const std::bad_alloc&) {
      throw no_room("and the host has no room");
    } catch (const Error& error) {
      throw error.kind() == Error::Kind::out_of_memory ? no_room("and the GPU has no room") : error;
    }
    if (cleared) store_->zero(memory.get(), rounded);
  });
  held_ += bytes;
  void* const address = memory.get();
  return {address, [site = shared_from_this(), bytes, memory = std::move(memory)](void*) mutable {
            memory.reset();
            site->held_ -= bytes;
          }};
}

Memory Site::allocate(Index bytes, const std::string& what) { return take(bytes, what, true); }

Memory Site::workspace(Index bytes) {
  largest_workspace_ = std::max(largest_workspace_, bytes);
  return take(bytes, fmt::format("{}'s workspace", name(library_)), store_->device().is_host());
}

Grid::Grid(const GridOptions& options) : Grid(one_process(), options) {}

Grid::Grid(std::shared_ptr<const Ranks> ranks, const GridOptions& options)
    : site_(std::make_shared<Site>(std::move(ranks), options)) {}

const Ranks& Grid::ranks() const { return site_->ranks(); }
Device Grid::device() const { return site_->store().device(); }
Library Grid::library() const { return site_->library(); }
int Grid::rows() const { return site_->rows(); }
int Grid::columns() const { return site_->columns(); }
std::int64_t Grid::workspace_bytes() const { return site_->largest_workspace(); }

}  // namespace shoal::large
