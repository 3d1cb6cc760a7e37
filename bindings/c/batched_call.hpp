// What the calls that have cuBLAS's shape share. Each checks its arguments in order, and under their own
// names.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <shoal/batched.h>

#include "given.hpp"
#include "handle.hpp"
#include "operands.hpp"

namespace shoal::c {

/// An operand as the caller gives it. Without a stride it is an array of pointers.
struct Given {
  const char* name;
  const void* data;
  const char* ld_name = "";
  int ld = 0;  // or a vector's increment
  std::optional<std::int64_t> stride = {};
};

/// The engine would refuse one past the limit too, but with the status of a mistake, and a caller may want to
/// go elsewhere.
void check_size(const char* name, int value, const char* instead = "cuBLAS");

class Call {
 public:
  Call(shoalHandle_t handle, Type of_elements) : type(of_elements), handle_(opened(handle)) {}

  /// From now on `info` is minus the place, after the handle, of the argument that is being checked. A
  /// refusal leaves it at the bad one, and run() sets it to 0.
  void report_places_to(int* info) { place_ = &required("info", info); }
  void at(int place) { *place_ = -place; }

  /// Of a matrix that is factored or inverted, whose plan may have a workspace.
  void check_order(const char* name, int value);

  /// Refuses null, unless the call is empty.
  [[nodiscard]] Scalar scalar(const char* name, const void* value) const;

  /// Checks matrices of so many rows. The output is added last. run() sets their layout and their operand, so
  /// both must last until then.
  void add_matrices(const Given& given, int rows, Layout& layout, Operand Arguments::*operand);
  /// The same for vectors of so many entries. Only those with a stride may have an increment other than 1.
  void add_vectors(const Given& given, int entries, Layout& layout, Operand Arguments::*operand);

  /// `problem` has the layouts that were added.
  template <class Problem>
  void run(Problem& problem, const char* batch_name, int batch) {
    check_count(batch_name, batch);
    *place_ = 0;
    arguments.batch = batch;
    settle_operands();
    launch(handle_.engine.plan(problem));
  }

  const Type type;
  bool empty = false;     // so that its pointers may be null
  bool in_place = false;  // so that x is b
  Arguments arguments = {};

 private:
  struct Added {
    Given given = {};
    int packed_ld = 0;
    bool by_rows = false;
    Layout* layout = nullptr;
    Operand Arguments::*operand = nullptr;
  };

  void check_data(const Given& given);
  void settle_operands();
  void launch(const Plan& plan) const;

  shoalHandle& handle_;
  std::array<Added, 3> added_ = {};
  std::size_t count_ = 0;
  int largest_order_ = 0;
  int unreported_ = 0;
  int* place_ = &unreported_;
};

template <class Routine, class... Values>
shoalStatus_t batched_call(const char* function, shoalHandle_t handle, Type type, Routine routine,
                           Values... values) {
  return guarded(function, [&] {
    Call call(handle, type);
    routine(call, values...);
  });
}

}  // namespace shoal::c

/// The body of a C function whose first parameter is `handle`.
#define SHOAL_FORWARD(type, routine, ...) \
  return shoal::c::batched_call(__func__, handle, shoal::Type::type, shoal::c::routine, __VA_ARGS__)

#define SHOAL_IN_EVERY_TYPE(define) \
  define(S, float, f32) define(D, double, f64) define(C, float2, c64) define(Z, double2, c128)
