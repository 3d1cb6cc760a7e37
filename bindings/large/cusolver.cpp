// cuSOLVER, with the cuBLAS that it loads.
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

  void getrs(Op op, const Part& a, void* pivots, const Part& b) override {
    const int type = data_type(a.type());
    library_.finish("cusolverDnXgetrs",
                    {solver_.get(), parameters_.get(), operation(op, a.type()), a.n(), b.n(), type, a.data(),
                     a.ld(), pivots, type, b.data(), b.ld(), library_.info()});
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
    constexpr int left = 0;
    constexpr int non_unit = 0;
    const Type type = a.type();
    const Memory tau = site_.allocate(a.n() * bytes_of(type), "tau");
    geqrf(a, tau.get());
    with_elements_of_work(typed("cusolverDn", type, "ormqr", "unmqr"), type,
                          {left, operation(Op::adjoint, type), b.m(), b.n(), a.n(), a.data(), a.ld(),
                           tau.get(), b.data(), b.ld()});
    const Scalar one(type, 1);
    library_.finish(typed("cublas", type, "trsm_v2", "trsm_v2"),
                    {library_.blas(), left, fill_upper, operation(Op::none, type), non_unit, a.n(), b.n(),
                     &one, a.data(), a.ld(), b.data(), b.ld()});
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
