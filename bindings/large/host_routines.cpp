// LAPACK and ScaLAPACK.
#include "agreement.hpp"
#include "fortran_call.hpp"

namespace shoal::large {
namespace {

/// At most so many times a matrix's size is the workspace of its eigenvectors or singular vectors. The
/// libraries' own sums would overflow unnoticed.
constexpr Index copies_for_vectors = 6;

class HostRoutines : public Routines {
 public:
  explicit HostRoutines(detail::SharedLibrary library) : library_(std::move(library)) {}

  void getrf(const Part& a, void* pivots) override { call(a, "getrf", {a.m(), a.n(), a, pivots}); }

  void getrs(Op op, const Part& a, void* pivots, const Part& b) override {
    call(a, "getrs", {"NTC"[static_cast<int>(op)], a.n(), b.n(), a, pivots, b});
  }

  Index potrf(const Part& a) override { return call(a, "potrf", {'L', a.n(), a}); }

  void potrs(const Part& a, const Part& b) override { call(a, "potrs", {'L', a.n(), b.n(), a, b}); }

  void geqrf(const Part& a, void* tau) override { call(a, "geqrf", {a.m(), a.n(), a, tau, Work::elements}); }

  void orgqr(const Part& a, Index reflectors, void* tau) override {
    call(a, is_real(a.type()) ? "orgqr" : "ungqr", {a.m(), a.n(), reflectors, a, tau, Work::elements});
  }

  void gels(const Part& a, const Part& b) override {
    call(a, "gels", {'N', a.m(), a.n(), b.n(), a, b, Work::elements});
  }

 protected:
  Index call(const Part& a, const std::string& routine, std::initializer_list<Argument> arguments) {
    return call_fortran(library_, context_, a, routine, arguments);
  }

  detail::SharedLibrary library_;
  std::optional<int> context_;
};

class Lapack final : public HostRoutines {
 public:
  using HostRoutines::HostRoutines;

  bool getri(const Part& a, void* pivots) override {
    call(a, "getri", {a.n(), a, pivots, Work::elements});
    return true;
  }

  Index syevd(Part& a, void* values, bool vectors) override {
    if (vectors) check_indices_fit(a, copies_for_vectors);
    const char job = vectors ? 'V' : 'N';
    if (is_real(a.type()))
      return call(a, "syevd", {job, 'L', a.n(), a, values, Work::elements, Work::integers});
    return call(a, "heevd", {job, 'L', a.n(), a, values, Work::elements, Work::reals, Work::integers});
  }

  Index gesvd(const Part& a, void* values, const Part* u, const Part* vh) override {
    const bool vectors = u != nullptr;
    if (vectors) check_indices_fit(a, copies_for_vectors);
    const char job = vectors ? 'S' : 'N';
    const Part& left = vectors ? *u : a;
    const Part& right = vectors ? *vh : a;
    const Index n = a.n();
    const Memory integers = a.site().workspace(8 * n * Index{sizeof(int)});
    if (is_real(a.type()))
      return call(a, "gesdd", {job, a.m(), n, a, values, left, right, Work::elements, integers.get()});
    const Index count = n * (vectors ? std::max(5 * n + 7, 2 * a.m() + 2 * n + 1) : 7);
    const Memory reals = a.site().workspace(count * bytes_of(real_type(a.type())));
    return call(a, "gesdd",
                {job, a.m(), n, a, values, left, right, Work::elements, reals.get(), integers.get()});
  }
};

class Scalapack final : public HostRoutines {
 public:
  // The Fortran interface of BLACS takes a communicator's Fortran handle, and so needs none of MPI's types.
  Scalapack(const Site& site, detail::SharedLibrary library) : HostRoutines(std::move(library)), site_(site) {
    void (*enter)(int*, const char*, const int*, const int*, std::size_t) = nullptr;
    together(site.ranks(), [&] {
      enter = library_.get<std::remove_pointer_t<decltype(enter)>>("blacs_gridinit_");
      leave_ = library_.get<void(const int*)>("blacs_gridexit_");
    });
    const int rows = site.rows();
    const int columns = site.columns();
    enter(&context_.emplace(site.ranks().communicator()->handle), "C", &rows, &columns, 1);
  }
  Scalapack(const Scalapack&) = delete;
  Scalapack& operator=(const Scalapack&) = delete;
  ~Scalapack() override {
    if (site_.ranks().communicator()) leave_(&*context_);
  }

  bool getri(const Part& a, void* pivots) override {
    call(a, "getri", {a.n(), a, pivots, Work::elements, Work::integers});
    return true;
  }

  // Its divide and conquer always makes the vectors.
  Index syevd(Part& a, void* values, bool vectors) override {
    const bool real = is_real(a.type());
    if (!vectors && real) return call(a, "syev", {'N', 'L', a.n(), a, values, a, Work::elements});
    if (!vectors) return call(a, "heev", {'N', 'L', a.n(), a, values, a, Work::elements, Work::reals});
    check_indices_fit(a, copies_for_vectors);
    Part v(a.site(), a.type(), a.n(), a.n());
    const Index info =
        real ? call(a, "syevd", {'V', 'L', a.n(), a, values, v, Work::elements, Work::integers})
             : call(a, "heevd", {'V', 'L', a.n(), a, values, v, Work::elements, Work::reals, Work::integers});
    a = std::move(v);
    return info;
  }

  Index gesvd(const Part& a, void* values, const Part* u, const Part* vh) override {
    const bool vectors = u != nullptr;
    if (vectors) check_indices_fit(a, copies_for_vectors);
    const char job = vectors ? 'V' : 'N';
    const Part& left = vectors ? *u : a;
    const Part& right = vectors ? *vh : a;
    Index info = 0;
    if (is_real(a.type())) {
      info = call(a, "gesvd", {job, job, a.m(), a.n(), a, values, left, right, Work::elements});
    } else {
      const Memory reals = a.site().workspace((2 + 4 * a.m()) * bytes_of(real_type(a.type())));
      info = call(a, "gesvd", {job, job, a.m(), a.n(), a, values, left, right, Work::elements, reals.get()});
    }
    // n + 1 says that the ranks' values differ. They do, in the last digit, if a rank has no row of U, since
    // it then takes another iteration. Only rank 0's values are used.
    return info == a.n() + 1 && a.m() < a.ranks().size() ? 0 : info;
  }

 private:
  const Site& site_;
  void (*leave_)(const int*) = nullptr;
};

}  // namespace

std::unique_ptr<Routines> make_host_routines(Site& site, detail::SharedLibrary library) {
  if (site.distributed()) return std::make_unique<Scalapack>(site, std::move(library));
  return std::make_unique<Lapack>(std::move(library));
}

}  // namespace shoal::large
