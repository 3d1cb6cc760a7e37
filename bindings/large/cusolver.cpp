// cuSOLVER, with the cuBLAS that it loads.
#include <numeric>

#include "gpu_library.hpp"
#include "transfer.hpp"

namespace shoal::large {
namespace {

/// A real number as an element of a type.
struct alignas(16) Scalar {
  Scalar(Type type, Value value) { narrow(type, {&value, 1}, bytes.data()); }

  std::array<std::byte, sizeof(Value)> bytes{};
};

std::string typed(const char* prefix, Type type, const char* real, const char* complex) {
  return std::string(prefix) + "SDCZ"[static_cast<int>(type)] + (is_real(type) ? real : complex);
}

// cublasSideMode_t and cublasDiagType_t.
constexpr int side_left = 0;
constexpr int own_diagonal = 0;
constexpr int unit_diagonal = 1;

void* address_of(const Part& a, Index i, Index j) {
  return static_cast<std::byte*>(a.data()) + (i + j * a.ld()) * bytes_of(a.type());
}

/// The exchanges that undo LAPACK's, when they too are made from the first row to the last.
std::vector<int> undoing(const std::vector<int>& pivots) {
  std::vector<int> row_at(pivots.size());
  std::iota(row_at.begin(), row_at.end(), 0);
  for (std::size_t k = 0; k < pivots.size(); ++k) std::swap(row_at[k], row_at[pivots[k] - 1]);
  std::vector<int> place_of(pivots.size());
  for (std::size_t k = 0; k < pivots.size(); ++k) place_of[row_at[k]] = static_cast<int>(k);
  for (std::size_t k = 0; k < pivots.size(); ++k) {
    place_of[row_at[k]] = place_of[k];
    row_at[place_of[k]] = row_at[k];
  }
  for (int& place : place_of) ++place;
  return place_of;
}

class Cusolver final : public Routines {
 public:
  Cusolver(Site& site, detail::SharedLibrary library)
      : site_(site),
        library_(site, std::move(library)),
        solver_(library_.create("cusolverDnCreate", "cusolverDnDestroy")),
        parameters_(library_.create("cusolverDnCreateParams", "cusolverDnDestroyParams")) {
    library_.call("cusolverDnSetStream", {solver_.get(), library_.gpu().stream()});
  }

  bool surely_finite(const Part& a) override { return library_.has_finite_sum(a); }

  void getrf(const Part& a, void* pivots) override {
    const int type = data_type(a.type());
    library_.run("cusolverDnXgetrf", with({a.m(), a.n(), type, a.data(), a.ld(), type}),
                 with({a.m(), a.n(), type, a.data(), a.ld(), pivots, type}));
  }

  // cuSOLVER's own getrs adds each unknown's terms in one long sum, and from about order 8,000 the rounding
  // errors of that fail LAPACK's test.
  void getrs(Op op, const Part& a, void* pivots, const Part& b) override {
    const bool plain = op == Op::none;
    if (plain) exchange_rows(pivots, false, b);
    substitute(plain ? fill_lower : fill_upper, op, a, b);
    substitute(plain ? fill_upper : fill_lower, op, a, b);
    if (!plain) exchange_rows(pivots, true, b);
  }

  Index potrf(const Part& a) override {
    const int type = data_type(a.type());
    return library_.run("cusolverDnXpotrf", with({fill_lower, a.n(), type, a.data(), a.ld(), type}));
  }

  void potrs(const Part& a, const Part& b) override {
    const int type = data_type(a.type());
    library_.finish("cusolverDnXpotrs", {solver_.get(), parameters_.get(), fill_lower, a.n(), b.n(), type,
                                         a.data(), a.ld(), type, b.data(), b.ld(), library_.info()});
  }

  void geqrf(const Part& a, void* tau) override {
    const int type = data_type(a.type());
    library_.run("cusolverDnXgeqrf", with({a.m(), a.n(), type, a.data(), a.ld(), type, tau, type}));
  }

  void orgqr(const Part& a, Index reflectors, void* tau) override {
    with_elements_of_work(typed("cusolverDn", a.type(), "orgqr", "ungqr"), a.type(),
                          {a.m(), a.n(), reflectors, a.data(), a.ld(), tau});
  }

  void gels(const Part& a, const Part& b) override {
    const Type type = a.type();
    const Memory tau = site_.allocate(a.n() * bytes_of(type), "tau");
    geqrf(a, tau.get());
    with_elements_of_work(typed("cusolverDn", type, "ormqr", "unmqr"), type,
                          {side_left, operation(Op::adjoint, type), b.m(), b.n(), a.n(), a.data(), a.ld(),
                           tau.get(), b.data(), b.ld()});
    const Scalar one(type, 1);
    library_.finish(typed("cublas", type, "trsm_v2", "trsm_v2"),
                    {library_.blas(), side_left, fill_upper, operation(Op::none, type), own_diagonal, a.n(),
                     b.n(), &one, a.data(), a.ld(), b.data(), b.ld()});
  }

  Index syevd(Part& a, void* values, bool vectors) override {
    const int type = data_type(a.type());
    return library_.run("cusolverDnXsyevd", with({eig_mode(vectors), fill_lower, a.n(), type, a.data(),
                                                  a.ld(), data_type(real_type(a.type())), values, type}));
  }

  Index gesvd(const Part& a, void* values, const Part* u, const Part* vh) override {
    const bool vectors = u != nullptr;
    if (vectors && polar_svd(a, values, *u, *vh)) return 0;
    const char job = vectors ? 'S' : 'N';
    const int type = data_type(a.type());
    return library_.run(
        "cusolverDnXgesvd",
        with({job, job, a.m(), a.n(), type, a.data(), a.ld(), data_type(real_type(a.type())), values, type,
              vectors ? u->data() : nullptr, a.m(), type, vectors ? vh->data() : nullptr, a.n(), type}));
  }

  bool write_adjoint(const Part& from, const Part& to) override {
    const Type type = from.type();
    const Scalar one(type, 1);
    const Scalar zero(type, 0);
    library_.finish(typed("cublas", type, "geam", "geam"),
                    {library_.blas(), operation(Op::adjoint, type), operation(Op::none, type), to.m(), to.n(),
                     &one, from.data(), from.ld(), &zero, to.data(), to.ld(), to.data(), to.ld()});
    return true;
  }

 private:
  static int operation(Op op, Type type) {
    return static_cast<int>(op == Op::adjoint && is_real(type) ? Op::transpose : op);
  }

  [[nodiscard]] Words with(const Words& arguments) const {
    return joined({solver_.get(), parameters_.get()}, arguments);
  }

  void exchange_rows(const void* pivots, bool undo, const Part& b) {
    std::vector<Index> wide(b.m());
    const Store& store = site_.store();
    store.copy(Way::to_host, {.from = pivots, .to = wide.data(), .width = b.m() * Index{sizeof(Index)}});
    std::vector<int> rows(wide.begin(), wide.end());
    if (undo) rows = undoing(rows);
    const Index bytes = b.m() * Index{sizeof(int)};
    const Memory on_device = site_.allocate(bytes, "the list of pivots");
    store.copy(Way::to_device, {.from = rows.data(), .to = on_device.get(), .width = bytes});
    // Its offsets have 32 bits.
    const Index most = INT32_MAX / b.ld();
    for (Index j = 0; j < b.n(); j += most) {
      library_.finish(typed("cusolverDn", b.type(), "laswp", "laswp"),
                      {solver_.get(), std::min(most, b.n() - j), address_of(b, 0, j), b.ld(), 1, b.m(),
                       on_device.get(), 1});
    }
  }

  // By one of LU's triangles. Each block of unknowns sums its own terms before they are taken from B.
  void substitute(int fill, Op op, const Part& a, const Part& b) {
    constexpr Index block = 256;
    const Type type = a.type();
    const Scalar one(type, 1);
    const Scalar minus_one(type, -1);
    const bool downward = (fill == fill_lower) == (op == Op::none);
    for (Index done = 0; done < a.n(); done += block) {
      const Index rows = std::min(block, a.n() - done);
      const Index rest = a.n() - done - rows;
      const Index k = downward ? done : rest;
      const Index i = downward ? k + rows : 0;
      const std::string trsm = typed("cublas", type, "trsm_v2", "trsm_v2");
      const Words corner{library_.blas(),
                         side_left,
                         fill,
                         operation(op, type),
                         fill == fill_lower ? unit_diagonal : own_diagonal,
                         rows,
                         b.n(),
                         &one,
                         address_of(a, k, k),
                         a.ld(),
                         address_of(b, k, 0),
                         b.ld()};
      if (rest == 0) return static_cast<void>(library_.finish(trsm, corner));
      library_.call(trsm, corner);
      library_.call(typed("cublas", type, "gemm_v2", "gemm_v2"),
                    {library_.blas(), operation(op, type), operation(Op::none, type), rest, b.n(), rows,
                     &minus_one, op == Op::none ? address_of(a, i, k) : address_of(a, k, i), a.ld(),
                     address_of(b, k, 0), b.ld(), &one, address_of(b, i, 0), b.ld()});
    }
  }

  void with_elements_of_work(const std::string& function, Type type, const Words& arguments) {
    const Words all = joined({solver_.get()}, arguments);
    int length = 0;
    library_.call(function + "_bufferSize", joined(all, {&length}));
    const Memory work = site_.workspace(length * bytes_of(type));
    library_.finish(function, joined(all, {work.get(), length, library_.info()}));
  }

  // Through the polar factor the vectors come several times sooner. But that way perturbs a matrix that is
  // nearly short of rank, and then its answer is dropped.
  bool polar_svd(const Part& a, void* values, const Part& u, const Part& vh) {
    constexpr int thin = 1;
    const int type = data_type(a.type());
    std::optional<Part> copy = copy_of(a);
    const Words arguments =
        with({eig_mode(true), thin, a.m(), a.n(), type, copy->data(), a.ld(), data_type(real_type(a.type())),
              values, type, u.data(), u.ld(), type, vh.data(), vh.ld(), type});
    double perturbation = 0;
    const Index info = library_.run("cusolverDnXgesvdp", arguments, arguments, {&perturbation});
    copy.reset();
    // It gives V itself.
    return info == 0 && perturbation == 0 && write_adjoint(copy_of(vh), vh);
  }

  Site& site_;
  GpuLibrary library_;
  std::shared_ptr<void> solver_;
  std::shared_ptr<void> parameters_;
};

}  // namespace

std::unique_ptr<Routines> make_cusolver(Site& site, detail::SharedLibrary library) {
  return std::make_unique<Cusolver>(site, std::move(library));
}

}  // namespace shoal::large
