// All that differs between the libraries. The routines have LAPACK's names and conventions.
#pragma once

#include <memory>

#include "part.hpp"
#include "shared_library.hpp"

namespace shoal::large {

/// Every call is collective, and no matrix is empty. An Index that is returned is this rank's own `info`.
/// Pointers are to the device's memory: pivots are dealt out as the rows are, `tau` as the columns, and
/// rank 0 gets all of the values. A Hermitian matrix is given by its lower triangle.
class Routines {
 public:
  virtual ~Routines() = default;

  /// A quick test on the device, with one outcome on all ranks. If it fails, the entries may still be finite.
  virtual bool surely_finite(const Part& /*a*/) { return false; }

  /// The factors show any zero pivot.
  virtual void getrf(const Part& a, void* pivots) = 0;
  virtual void getrs(Op op, const Part& a, void* pivots, const Part& b) = 0;
  virtual Index potrf(const Part& a) = 0;
  virtual void potrs(const Part& a, const Part& b) = 0;
  virtual void geqrf(const Part& a, void* tau) = 0;
  virtual void orgqr(const Part& a, Index reflectors, void* tau) = 0;
  /// Of a matrix that is not wide. It leaves R in `a`, and X in the first rows of `b`.
  virtual void gels(const Part& a, const Part& b) = 0;
  /// The vectors replace `a`.
  virtual Index syevd(Part& a, void* values, bool vectors) = 0;
  /// Of a matrix that is not wide. `u` and `vh` are thin, or both null.
  virtual Index gesvd(const Part& a, void* values, const Part* u, const Part* vh) = 0;

  // These return false if the library has no such routine.
  virtual bool getri(const Part& /*a*/, void* /*pivots*/) { return false; }
  virtual bool write_adjoint(const Part& /*from*/, const Part& /*to*/) { return false; }
};

/// Not collective. `ranks` may be null; otherwise it says which MPI a ScaLAPACK must be built for.
detail::SharedLibrary open_library(Library library, const Ranks* ranks);

std::unique_ptr<Routines> make_host_routines(Site& site, detail::SharedLibrary library);
std::unique_ptr<Routines> make_cusolver(Site& site, detail::SharedLibrary library);
std::unique_ptr<Routines> make_cusolver_mp(Site& site, detail::SharedLibrary library);

}  // namespace shoal::large
