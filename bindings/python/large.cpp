// The part of shoal._core that is shoal::large. An operation takes its matrices over, which leaves them
// empty.
#include "large.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <shoal/large.hpp>

void bind_large(nanobind::module_& core) {
  namespace nb = nanobind;
  using namespace shoal::large;
  using Input = nb::ndarray<nb::ro, nb::ndim<2>, nb::any_contig, nb::device::cpu>;
  using Output = nb::ndarray<nb::ndim<2>, nb::c_contig, nb::device::cpu>;
  const nb::call_guard<nb::gil_scoped_release> unlocked;

  // Its one argument is `info`. The translator keeps a reference for good.
  PyObject* const failure_type = PyErr_NewException("shoal._core.Failure", nullptr, nullptr);
  core.attr("Failure") = nb::handle(failure_type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Failure& failure) {
          PyErr_SetObject(static_cast<PyObject*>(type), nb::int_(failure.info()).ptr());
        }
      },
      failure_type);

  const auto make_grid = [](Grid* self, int place) {
    new (self) Grid({.device = place < 0 ? shoal::Device::host() : shoal::Device::cuda(place)});
  };
  nb::class_<Grid>(core, "Grid").def("__init__", make_grid, unlocked);

  const auto make_matrix = [](Matrix* self, const Grid& grid, int type, const Input& array, bool by_rows) {
    Matrix matrix(grid, static_cast<shoal::Type>(type), Index(array.shape(0)), Index(array.shape(1)));
    matrix.scatter_from(array.data(), {.layout = by_rows ? shoal::Layout::row_major() : shoal::Layout()});
    new (self) Matrix(std::move(matrix));
  };
  const auto write = [](const Matrix& matrix, const Output& array) {
    matrix.gather_into(array.data(), {.layout = shoal::Layout::row_major()});
  };
  nb::class_<Matrix>(core, "Matrix")
      .def("__init__", make_matrix, unlocked)
      .def("shape", [](const Matrix& matrix) { return std::pair(matrix.rows(), matrix.columns()); })
      .def("diagonal", &Matrix::diagonal)
      .def("write", write, unlocked);

  const auto factor = [](Lu* self, Matrix& a) { new (self) Lu(std::move(a), IfSingular::keep_factors); };
  const auto adopt = [](Lu* self, Matrix& factors, const std::vector<Index>& pivots) {
    new (self) Lu(std::move(factors), pivots);
  };
  const auto solve = [](const Lu& lu, Matrix& b, int op) { return lu.solve(std::move(b), shoal::Op(op)); };
  nb::class_<Lu>(core, "Lu")
      .def("__init__", factor, unlocked)
      .def("__init__", adopt, unlocked)
      .def("solve", solve, unlocked)
      .def("info", &Lu::info)
      .def("factors", &Lu::factors, nb::rv_policy::reference_internal)
      .def("pivots", &Lu::pivots);

  const auto take_root = [](Cholesky* self, Matrix& a) { new (self) Cholesky(std::move(a)); };
  const auto solve_positive = [](const Cholesky& root, Matrix& b) { return root.solve(std::move(b)); };
  nb::class_<Cholesky>(core, "Cholesky")
      .def("__init__", take_root, unlocked)
      .def("solve", solve_positive, unlocked)
      .def("factor", &Cholesky::factor, unlocked);

  const auto reflect = [](Qr* self, Matrix& a) { new (self) Qr(std::move(a)); };
  nb::class_<Qr>(core, "Qr")
      .def("__init__", reflect, unlocked)
      .def("q", &Qr::q, unlocked)
      .def("r", &Qr::r, unlocked)
      .def("factors", &Qr::factors, nb::rv_policy::reference_internal)
      .def("tau", &Qr::tau);

  const auto eigen_pair = [](Matrix& a) {
    Eigen found = eigen(std::move(a));
    return std::pair(std::move(found.values), std::move(found.vectors));
  };
  const auto svd_triple = [](Matrix& a) {
    Svd found = svd(std::move(a));
    return std::tuple(std::move(found.u), std::move(found.values), std::move(found.vh));
  };
  core.def(
      "inverse", [](Matrix& a) { return inverse(std::move(a)); }, unlocked);
  core.def("eigen", eigen_pair, unlocked);
  core.def(
      "eigenvalues", [](Matrix& a) { return eigenvalues(std::move(a)); }, unlocked);
  core.def("svd", svd_triple, unlocked);
  core.def(
      "singular_values", [](Matrix& a) { return singular_values(std::move(a)); }, unlocked);
}
