// shoal._core: plans, and their runs on arrays that come through DLPack. Shapes, layouts and streams are
// the Python package's business.
#include <algorithm>
#include <complex>
#include <cstdint>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <shoal/shoal.hpp>

#include "large.hpp"

namespace {

namespace nb = nanobind;

// Any export will do, since the only arrays that a plan writes are those that the package has just made.
using Array = nb::ndarray<nb::ro>;
using Stride = std::optional<std::int64_t>;

template <class T, class... Others>
shoal::Operand operand_of(const Array& array, Stride stride) {
  if (array.dtype() == nb::dtype<T>()) return {static_cast<T*>(const_cast<void*>(array.data())), stride};
  if constexpr (sizeof...(Others) > 0) return operand_of<Others...>(array, stride);
  throw nb::type_error("an array's DLPack export has a type that no plan takes");
}

// A plan with all of its arguments but the addresses.
class Launch {
 public:
  Launch(const shoal::Engine& engine, std::optional<shoal::Group> group, const std::string& problem,
         std::int64_t batch, const std::vector<std::pair<std::string, Stride>>& operands)
      : plan_(engine.plan(problem)), group_(std::move(group)), batch_(batch) {
    for (const auto& [name, stride] : operands) operands_.emplace_back(member_for(name), stride);
  }

  void run(const std::vector<Array>& arrays, std::uintptr_t stream) const {
    shoal::Arguments arguments{.batch = batch_};
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      const auto& [member, stride] = operands_[i];
      if (member == nullptr) {
        arguments.info = static_cast<std::int32_t*>(const_cast<void*>(arrays.at(i).data()));
      } else {
        arguments.*member =
            operand_of<double, float, std::complex<double>, std::complex<float>, std::int32_t>(arrays.at(i),
                                                                                               stride);
      }
    }
    const nb::gil_scoped_release unlocked;
    if (group_) return group_->run(plan_, arguments);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python's libraries give a stream as a number
    plan_.run(arguments, reinterpret_cast<CUstream_st*>(stream));
  }

 private:
  using Member = shoal::Operand shoal::Arguments::*;

  // Null for info, which is no operand.
  [[nodiscard]] Member member_for(const std::string& name) const {
    if (name == "info") return nullptr;
    const auto taken = plan_.operands();
    const auto found = std::ranges::find(taken, name, &shoal::OperandInfo::name);
    if (found == taken.end()) throw std::invalid_argument(plan_.info().problem + " takes no " + name);
    return found->member;
  }

  shoal::Plan plan_;
  std::optional<shoal::Group> group_;
  std::int64_t batch_;
  std::vector<std::pair<Member, Stride>> operands_;
};

shoal::Device device_at(int place) { return place < 0 ? shoal::Device::host() : shoal::Device::cuda(place); }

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
  // JAX may keep a launch until the process ends.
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

  const nb::call_guard<nb::gil_scoped_release> unlocked;
  const auto make_engine = [](shoal::Engine* self, int place) {
    new (self) shoal::Engine({.device = device_at(place)});
  };
  const auto make_group = [](shoal::Group* self, int place) {
    new (self) shoal::Group({.devices = {device_at(place)}});
  };
  nb::class_<shoal::Engine>(core, "Engine").def("__init__", make_engine, unlocked);
  nb::class_<shoal::Group>(core, "Group").def("__init__", make_group, unlocked);
  nb::class_<Launch>(core, "Launch")
      .def(nb::init<const shoal::Engine&, std::optional<shoal::Group>, const std::string&, std::int64_t,
                    const std::vector<std::pair<std::string, Stride>>&>(),
           nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), unlocked)
      .def("run", &Launch::run);
  bind_large(core);
}
