// cuSOLVERMp 0.9, over an NCCL communicator of its own.
#include <atomic>

#include "gpu_library.hpp"
#include "refuse.hpp"

namespace shoal::large {
namespace {

/// The first row and column of a matrix, which every routine takes before its descriptor.
constexpr Index origin = 1;

using NcclId = std::array<std::byte, 128>;

/// cuSOLVERMp supports one handle in a process.
class OnlyHandle {
 public:
  OnlyHandle() {
    if (taken.exchange(true))
      refuse("cuSOLVERMp allows a process one grid at a time: destroy the other grid and its matrices first");
  }
  OnlyHandle(const OnlyHandle&) = delete;
  OnlyHandle& operator=(const OnlyHandle&) = delete;
  ~OnlyHandle() { taken = false; }

 private:
  static inline std::atomic<bool> taken = false;
};

class CusolverMp final : public Routines {
 public:
  CusolverMp(Site& site, detail::SharedLibrary library) : site_(site), library_(site, std::move(library)) {
    constexpr int column_by_column = 0;
    const Ranks& ranks = site.ranks();
    NcclId id{};
    void* made = nullptr;
    // NCCL waits for every rank, so whatever can fail on one alone comes first.
    together(ranks, [&] {
      only_.emplace();
      library_.call("cusolverMpCreate", {&made, *site.store().device().ordinal(), library_.gpu().stream()});
      handle_ = library_.own(made, "cusolverMpDestroy");
      if (ranks.rank() == 0) library_.call("ncclGetUniqueId", {&id});
    });
    ranks.broadcast(id, 0);
    together(ranks, [&] {
      library_.call_by("ncclCommInitRank", [&](void* function) {
        return reinterpret_cast<int (*)(void**, int, NcclId, int)>(function)(&made, ranks.size(), id,
                                                                             ranks.rank());
      });
      communicator_ = library_.own(made, "ncclCommDestroy");
    });
    together(ranks, [&] {
      library_.call("cusolverMpCreateDeviceGrid", {handle_.get(), &made, communicator_.get(), site.rows(),
                                                   site.columns(), column_by_column});
      grid_ = library_.own(made, "cusolverMpDestroyGrid");
    });
  }

  bool surely_finite(const Part& a) override { return library_.has_finite_sum(a); }

  void getrf(const Part& a, void* pivots) override {
    const auto of_a = describe(a);
    library_.run("cusolverMpGetrf", {handle_.get(), a.m(), a.n(), a.data(), origin, origin, of_a.get(),
                                     pivots, data_type(a.type())});
  }

  void getrs(Op op, const Part& a, void* pivots, const Part& b) override {
    if (op != Op::none) {
      refuse("cuSOLVERMp solves with neither the transpose nor the adjoint: factor adjoint(A) instead");
    }
    const auto of_a = describe(a);
    const auto of_b = describe(b);
    library_.run("cusolverMpGetrs",
                 {handle_.get(), static_cast<int>(op), a.n(), b.n(), a.data(), origin, origin, of_a.get(),
                  pivots, b.data(), origin, origin, of_b.get(), data_type(a.type())});
  }

  Index potrf(const Part& a) override {
    const auto of_a = describe(a);
    return library_.run("cusolverMpPotrf", {handle_.get(), fill_lower, a.n(), a.data(), origin, origin,
                                            of_a.get(), data_type(a.type())});
  }

  void potrs(const Part& a, const Part& b) override {
    const auto of_a = describe(a);
    const auto of_b = describe(b);
    library_.run("cusolverMpPotrs", {handle_.get(), fill_lower, a.n(), b.n(), a.data(), origin, origin,
                                     of_a.get(), b.data(), origin, origin, of_b.get(), data_type(a.type())});
  }

  void geqrf(const Part& a, void* tau) override {
    const auto of_a = describe(a);
    const int type = data_type(a.type());
    library_.run("cusolverMpGeqrf", {handle_.get(), a.m(), a.n(), a.data(), origin, origin, of_a.get(), type},
                 {handle_.get(), a.m(), a.n(), a.data(), origin, origin, of_a.get(), tau, type});
  }

  void orgqr(const Part& a, Index reflectors, void* tau) override {
    const auto of_a = describe(a);
    library_.run("cusolverMpOrgqr", {handle_.get(), a.m(), a.n(), reflectors, a.data(), origin, origin,
                                     of_a.get(), tau, data_type(a.type())});
  }

  void gels(const Part& a, const Part& b) override {
    const auto of_a = describe(a);
    const auto of_b = describe(b);
    library_.run("cusolverMpGels",
                 {handle_.get(), static_cast<int>(Op::none), a.m(), a.n(), b.n(), a.data(), origin, origin,
                  of_a.get(), b.data(), origin, origin, of_b.get(), data_type(a.type())});
  }

  Index syevd(Part& a, void* values, bool vectors) override {
    std::array job{vectors ? 'V' : 'N', '\0'};
    std::optional<Part> v;
    if (vectors) v.emplace(site_, a.type(), a.n(), a.n());
    const auto of_a = describe(a);
    const auto of_v = v ? describe(*v) : nullptr;
    const Index info =
        library_.run("cusolverMpSyevd",
                     {handle_.get(), job.data(), fill_lower, a.n(), a.data(), origin, origin, of_a.get(),
                      values, v ? v->data() : nullptr, origin, origin, of_v.get(), data_type(a.type())});
    if (v) a = std::move(*v);
    return info;
  }

  Index gesvd(const Part& a, void* values, const Part* u, const Part* vh) override {
    const bool vectors = u != nullptr;
    void* const thin_by_default = nullptr;
    const auto of_a = describe(a);
    const auto of_u = vectors ? describe(*u) : nullptr;
    const auto of_vh = vectors ? describe(*vh) : nullptr;
    const Words problem{handle_.get(), thin_by_default, eig_mode(vectors), eig_mode(vectors),
                        a.m(),         a.n(),           a.data(),          origin,
                        origin,        of_a.get()};
    const Words results{values,      vectors ? u->data() : nullptr,
                        origin,      origin,
                        of_u.get(),  vectors ? vh->data() : nullptr,
                        origin,      origin,
                        of_vh.get(), data_type(a.type())};
    return library_.run("cusolverMpGesvd", joined(problem, results));
  }

 private:
  [[nodiscard]] std::shared_ptr<void> describe(const Part& a) const {
    constexpr unsigned first_owner = 0;
    std::shared_ptr<void> descriptor;
    together(site_.ranks(), [&] {
      void* made = nullptr;
      library_.call("cusolverMpCreateMatrixDesc",
                    {&made, grid_.get(), data_type(a.type()), a.m(), a.n(), a.rows().block, a.columns().block,
                     first_owner, first_owner, a.ld()});
      descriptor = library_.own(made, "cusolverMpDestroyMatrixDesc");
    });
    return descriptor;
  }

  Site& site_;
  GpuLibrary library_;
  std::optional<OnlyHandle> only_;
  // They are destroyed from the last to the first.
  std::shared_ptr<void> communicator_;
  std::shared_ptr<void> handle_;
  std::shared_ptr<void> grid_;
};

}  // namespace

std::unique_ptr<Routines> make_cusolver_mp(Site& site, detail::SharedLibrary library) {
  return std::make_unique<CusolverMp>(site, std::move(library));
}

}  // namespace shoal::large
