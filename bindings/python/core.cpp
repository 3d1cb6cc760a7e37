// shoal._core: plans, and their runs on arrays that are given by address. Shapes, layouts and streams are the
// Python package's business.
#include <cstdint>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <shoal/shoal.hpp>

#include "large.hpp"
#include "launch.hpp"
#include "xla.hpp"

namespace {

namespace nb = nanobind;
using shoal::python::Launch;

PyObject* exception_for(shoal::Error::Kind kind) {
  switch (kind) {
    case shoal::Error::Kind::invalid_argument: return PyExc_ValueError;
    case shoal::Error::Kind::out_of_memory: return PyExc_MemoryError;
    default: return PyExc_RuntimeError;
  }
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's own signature
NB_MODULE(_core, core) {
  // PyTorch's operators keep their launches until the process ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const shoal::Error& error) {
      PyErr_SetString(exception_for(error.kind()), error.what());
    } catch (const std::bad_alloc&) {
      PyErr_SetString(PyExc_MemoryError, "Shoal ran out of host memory");
    }
  });

  core.attr("version") = std::string(shoal::version());
  core.attr("xla_cpu") = nb::capsule(reinterpret_cast<void*>(&shoal::xla::run_on_cpu));
  core.attr("xla_cuda") = nb::capsule(reinterpret_cast<void*>(&shoal::xla::run_on_cuda));

  const nb::call_guard<nb::gil_scoped_release> unlocked;
  const auto make_engine = [](shoal::Engine* self, int place) {
    new (self) shoal::Engine(shoal::python::engine_at(place));
  };
  const auto make_group = [](shoal::Group* self, int place) {
    new (self) shoal::Group(shoal::python::group_at(place));
  };
  const auto run = [](const Launch& launch, std::int64_t batch, const std::vector<std::uintptr_t>& addresses,
                      std::uintptr_t stream,
                      std::uintptr_t failures) { launch.run(batch, addresses, stream, failures); };
  nb::class_<shoal::Engine>(core, "Engine").def("__init__", make_engine, unlocked);
  nb::class_<shoal::Group>(core, "Group").def("__init__", make_group, unlocked);
  nb::class_<Launch>(core, "Launch")
      .def(nb::init<const shoal::Engine&, std::optional<shoal::Group>, const std::string&,
                    const std::vector<shoal::python::NamedOperand>&, std::optional<double>>(),
           nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), unlocked)
      .def("run", run, unlocked);
  bind_large(core);
}
