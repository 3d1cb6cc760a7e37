#include "check_arguments.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "refuse.hpp"
#include "text.hpp"

namespace shoal::detail {
namespace {

using generator::Problem;
using Kind = Layout::Kind;
__extension__ using Wide = __int128;  // holds any product of two sizes

// What an operand must be.
struct Role {
  std::string_view name;
  Layout layout;
  std::int64_t rows;
  std::int64_t columns;
  Element element;
  bool written;
};

struct ElementFacts {
  std::string_view name;
  int bytes;
  int alignment;
};

ElementFacts facts(Element element) {
  constexpr ElementFacts all[] = {{"f32 (float)", 4, 4},
                                  {"f64 (double)", 8, 8},
                                  {"c64 (complex float)", 8, 4},
                                  {"c128 (complex double)", 16, 8},
                                  {"int32", 4, 4}};
  return all[static_cast<int>(element)];
}

void check_alignment(std::string_view name, const void* address, std::size_t alignment) {
  if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0) {
    refuse("{} is at {}, but must be aligned to {} bytes", name, address, alignment);
  }
}

void check_pointer(const Role& role, const Pointer& pointer) {
  if (pointer.address == nullptr) refuse("{} is null, but the batch is not empty", role.name);
  if (pointer.element != role.element) {
    refuse("{} points to {}, but the plan needs {}", role.name, facts(pointer.element).name,
           facts(role.element).name);
  }
  if (pointer.indirect != (role.layout.kind() == Kind::pointers)) {
    refuse("{} is {}an array of pointers, but the plan's layout for it is {}", role.name,
           pointer.indirect ? "" : "not ", generator::name(role.layout.kind()));
  }
  if (role.written && !pointer.writable) refuse("{} points to const, but the plan writes it", role.name);
  check_alignment(role.name, pointer.address,
                  pointer.indirect ? alignof(void*) : facts(role.element).alignment);
}

// A matrix as `count` runs of `length` elements that start `ld` apart.
struct Runs {
  std::int64_t length;
  std::int64_t count;
  std::int64_t ld;

  [[nodiscard]] std::int64_t extent() const { return (count - 1) * ld + length; }
};

Runs runs_of(const Role& role) {
  const bool by_rows = role.layout.kind() == Kind::row_major;
  return {.length = by_rows ? role.columns : role.rows,
          .count = by_rows ? role.rows : role.columns,
          .ld = generator::leading_dimension(role.layout, role.rows, role.columns)};
}

// Systems may lie in each other's padding, as the blocks of one tall matrix do, but may share no element.
bool systems_overlap(const Runs& runs, std::int64_t stride, std::int64_t batch) {
  if (batch == 1 || stride >= runs.extent()) return false;
  if (stride < runs.length) return true;
  const std::int64_t last_start = (batch - 1) * stride;
  for (std::int64_t run = 1; run < runs.count && run * runs.ld - runs.length < last_start; ++run) {
    const std::int64_t next_start = ((run * runs.ld - runs.length) / stride + 1) * stride;
    if (next_start < run * runs.ld + runs.length) return true;
  }
  return false;
}

void check_span(const Role& role, Wide elements, std::int64_t batch, std::int64_t stride) {
  if (elements > INT64_MAX / facts(role.element).bytes) {
    refuse("the size of {} overflows 64 bits, with a batch of {} and a stride of {}", role.name, batch,
           stride);
  }
}

std::int64_t checked_stride(const Role& role, const std::optional<std::int64_t>& given, std::int64_t batch) {
  const Kind kind = role.layout.kind();
  if (given.value_or(0) < 0) refuse("the stride of {} is {}, but cannot be negative", role.name, *given);
  if (kind == Kind::interleaved) {
    const std::int64_t stride = given.value_or(batch);
    if (stride < batch) {
      refuse("the stride of {} is {}, but an interleaved batch of {} needs at least that", role.name, stride,
             batch);
    }
    check_span(role, Wide{role.rows * role.columns - 1} * stride + batch, batch, stride);
    return stride;
  }
  const Runs runs = runs_of(role);
  if (kind == Kind::pointers || kind == Kind::shared) {
    if (given.value_or(0) != 0) {
      refuse("{} has a stride of {}, but its layout, {}, takes none", role.name, *given,
             generator::name(kind));
    }
    check_span(role, runs.extent(), batch, 0);
    return 0;
  }
  const std::int64_t stride = given.value_or(runs.count * runs.ld);
  check_span(role, Wide{batch - 1} * stride + runs.extent(), batch, stride);
  if (role.written && systems_overlap(runs, stride, batch)) {
    refuse("{} is written, but at a stride of {} its systems share elements: each spans {}", role.name,
           stride, runs.extent());
  }
  return stride;
}

device::Operand checked(const Role& role, const Pointer& pointer, std::int64_t batch) {
  check_pointer(role, pointer);
  return {const_cast<void*>(pointer.address), checked_stride(role, pointer.stride, batch)};
}

void check_separate(std::string_view name, const void* address, std::string_view other_name,
                    const void* other) {
  if (address != nullptr && address == other)
    refuse("{} is {} itself, but must be separate from it", name, other_name);
}

void check_aliases(const Problem& problem, const device::Arguments& launch) {
  // The arrays of integers come last, and each must differ from all before it.
  const std::pair<std::string_view, const void*> arrays[] = {
      {"a", launch.a.data},           {"b", launch.b.data},  {"x", launch.x.data},
      {"pivots", launch.pivots.data}, {"info", launch.info}, {"failures", launch.failures}};
  for (std::size_t i = 3; i < std::size(arrays); ++i) {
    for (std::size_t j = i; j-- > 0;)
      check_separate(arrays[i].first, arrays[i].second, arrays[j].first, arrays[j].second);
  }
  if (!problem.solves()) return;
  // Under a launch's teams, a is read while x is written, and written while b is read.
  check_separate("x", launch.x.data, "a", launch.a.data);
  if (launch.a.data == launch.b.data && problem.writes_factors())
    refuse("b is a itself, which the factors replace");
  if (launch.x.data != launch.b.data) return;
  if (problem.x != problem.b || launch.x.stride != launch.b.stride) {
    refuse("x is b itself, so it needs the same layout and stride as b");
  }
  if (problem.factors() && launch.info == nullptr) {
    refuse(
        "info is null and x is b, so a singular system, which keeps its b, would pass for solved: give info, "
        "or a separate x");
  }
}

}  // namespace

void check_call(const Problem& problem, const Arguments& arguments) {
  if (arguments.batch < 0) refuse("batch is {}, but cannot be negative", arguments.batch);
  if (arguments.batch > INT64_MAX / std::int64_t{sizeof(void*)}) {
    refuse("batch is {}: its size in bytes overflows 64 bits", arguments.batch);
  }
  const auto forbid = [&](std::string_view name, const void* address, bool taken) {
    if (address != nullptr && !taken)
      refuse("{} is given, but '{}' does not take it", name, generator::to_text(problem));
  };
  forbid("pivots", pointer_of(arguments.pivots).address, problem.has_pivots());
  forbid("b", pointer_of(arguments.b).address, problem.solves());
  forbid("x", pointer_of(arguments.x).address, problem.solves());
  forbid("info", arguments.info, problem.factors());
  forbid("failures", arguments.failures, problem.factors());
  check_alignment("info", arguments.info, alignof(std::int32_t));
  check_alignment("failures", arguments.failures, alignof(std::int32_t));
}

device::Arguments kernel_arguments(const Problem& problem, const Arguments& arguments) {
  static_assert(static_cast<int>(Element::c128) == static_cast<int>(Type::c128));
  const auto element = static_cast<Element>(problem.type);
  const std::int64_t batch = arguments.batch;
  const std::int64_t n = problem.n;

  device::Arguments launch{};
  launch.info = arguments.info;
  launch.failures = arguments.failures;
  launch.end = batch;
  launch.nrhs = static_cast<int>(problem.nrhs);
  launch.a =
      checked({"a", problem.a, n, n, element, problem.writes_factors()}, pointer_of(arguments.a), batch);
  if (problem.has_pivots()) {
    Pointer pivots = pointer_of(arguments.pivots);
    // A stride of 0 shares one matrix as the layout does, and its pivots with it.
    if (!pivots.stride && !problem.factors() && problem.a.kind() != Kind::pointers && launch.a.stride == 0) {
      pivots.stride = 0;
    }
    launch.pivots = checked(
        {"pivots", generator::pivot_layout(problem), n, 1, Element::i32, problem.factors()}, pivots, batch);
  }
  if (problem.solves()) {
    launch.b = checked({"b", problem.b, n, problem.nrhs, element, false}, pointer_of(arguments.b), batch);
    launch.x = checked({"x", problem.x, n, problem.nrhs, element, true}, pointer_of(arguments.x), batch);
  }
  check_aliases(problem, launch);
  return launch;
}

}  // namespace shoal::detail
