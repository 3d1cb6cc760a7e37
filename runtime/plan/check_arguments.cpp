#include "plan/check_arguments.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "backend.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::detail {
namespace {

using Kind = Layout::Kind;
__extension__ using Wide = __int128;  // holds any product of two sizes

struct ElementFacts {
  std::string_view name;
  int bytes;
  int alignment;
};

ElementFacts facts(ElementType element) {
  static constexpr ElementFacts all[] = {{"f32 (float)", 4, 4},
                                         {"f64 (double)", 8, 8},
                                         {"c64 (complex float)", 8, 4},
                                         {"c128 (complex double)", 16, 8},
                                         {"int32", 4, 4}};
  return all[static_cast<int>(element)];
}

void check_alignment(std::string_view name, const void* address, std::size_t alignment) {
  if ((reinterpret_cast<std::uintptr_t>(address) & (alignment - 1)) != 0) {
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

// Systems may lie in each other's padding, as the blocks of one tall matrix do, but may share no element.
bool systems_overlap(const Lattice& runs, std::int64_t stride, std::int64_t batch) {
  if (batch == 1 || stride >= runs.end()) return false;
  if (stride < runs.length) return true;
  const std::int64_t last_start = (batch - 1) * stride;
  for (std::int64_t run = 1; run < runs.count && run * runs.ld - runs.length < last_start; ++run) {
    const std::int64_t next_start = ((run * runs.ld - runs.length) / stride + 1) * stride;
    if (next_start < run * runs.ld + runs.length) return true;
  }
  return false;
}

void check_span(const Role& role, Wide elements, std::int64_t batch, std::int64_t stride) {
  if (elements > INT64_MAX || elements * facts(role.element).bytes > INT64_MAX) {
    refuse("the size of {} overflows 64 bits, with a batch of {} and a stride of {}", role.name, batch,
           stride);
  }
}

int checked_ld(const Role& role, const std::optional<std::int64_t>& given) {
  if (!generator::is_open(role.layout)) {
    if (given)
      refuse("{} has a leading dimension of {}, but the plan's layout for it is not open", role.name, *given);
    return 0;
  }
  if (!given) return static_cast<int>(role.layout.kind() == Kind::row_major ? role.columns : role.rows);
  generator::check_leading_dimension(role.name, role, *given);
  return static_cast<int>(*given);
}

std::int64_t checked_stride(const Role& role, const Layout& layout, const std::optional<std::int64_t>& given,
                            std::int64_t batch) {
  const Kind kind = layout.kind();
  const Lattice runs = matrix_lattice(layout, role.rows, role.columns);
  if (given.value_or(0) < 0) refuse("the stride of {} is {}, but cannot be negative", role.name, *given);
  if (kind == Kind::interleaved) {
    const std::int64_t stride = given.value_or(batch);
    if (stride < batch) {
      refuse("the stride of {} is {}, but an interleaved batch of {} needs at least that", role.name, stride,
             batch);
    }
    check_span(role, Wide{runs.end() - 1} * stride + batch, batch, stride);
    return stride;
  }
  if (kind == Kind::pointers || kind == Kind::shared) {
    if (given.value_or(0) != 0) {
      refuse("{} has a stride of {}, but its layout, {}, takes none", role.name, *given,
             generator::name(kind));
    }
    check_span(role, runs.end(), batch, 0);
    return 0;
  }
  const std::int64_t stride = given.value_or(runs.count * runs.ld);
  check_span(role, Wide{batch - 1} * stride + runs.end(), batch, stride);
  if (role.written && systems_overlap(runs, stride, batch)) {
    refuse("{} is written, but at a stride of {} its systems share elements: each spans {}", role.name,
           stride, runs.end());
  }
  return stride;
}

device::Operand checked(const Role& role, const Pointer& pointer, std::int64_t batch) {
  if (role.rows == 0 || role.columns == 0 || (role.optional && pointer.address == nullptr)) return {};
  check_pointer(role, pointer);
  if (role.listed() && pointer.stride)
    refuse("{} has a stride, but in a mixed batch the plan has its offsets", role.name);
  device::Operand operand{const_cast<void*>(pointer.address), {0}, checked_ld(role, pointer.ld)};
  if (!role.listed())
    operand.stride = checked_stride(role, layout_in_call(role, operand), pointer.stride, batch);
  return operand;
}

// Whatever a launch reads or writes through one of its arguments.
struct Region {
  std::string_view name;
  const Role* role = nullptr;  // none for info and failures
  std::int64_t stride = 0;
  int ld = 0;
  Footprint footprint = {};
  Bounds bounds = bounds_of(footprint);

  [[nodiscard]] bool written() const { return role == nullptr || role->written; }
};

// Left unset, since most are never used, and a run would notice the time.
union Room {
  Room() {}  // NOLINT(modernize-use-equals-default): that would delete it
  Region region;
};

constexpr std::size_t max_regions = device::max_operands + 2;

void check_in_place(const Region& output, const Region& input, bool has_no_info) {
  if (output.role->layout != input.role->layout || output.stride != input.stride || output.ld != input.ld)
    refuse("{0} is {1} itself, so it needs the same layout and stride as {1}", output.name, input.name);
  if (output.role->spares_on_failure && has_no_info) {
    refuse(
        "info is null and {0} is {1}, so a failed system, which keeps its {1}, would pass for solved: give "
        "info, or a separate {0}",
        output.name, input.name);
  }
}

// `later` comes after `earlier` among the roles.
void check_pair(const Contract& contract, const Region& later, const Region& earlier,
                const Arguments& arguments) {
  const bool same = later.footprint.address == earlier.footprint.address;
  if (same && later.role != nullptr && later.role->replaces &&
      &contract.roles[*later.role->replaces] == earlier.role)
    return check_in_place(later, earlier, contract.info && arguments.info == nullptr);
  if (!later.written() && !earlier.written() && (!same || later.role->element == earlier.role->element))
    return;
  if (!overlap(later.footprint, earlier.footprint)) return;
  const auto [name, other] = later.role != nullptr && earlier.role->element == ElementType::i32
                                 ? std::pair(earlier.name, later.name)
                                 : std::pair(later.name, earlier.name);
  if (same) refuse("{} is {} itself, but must be separate from it", name, other);
  refuse("{} overlaps {}, but {} is written, so they may share no memory", name, other,
         later.written() ? later.name : earlier.name);
}

void check_memory(const Contract& contract, const PerOperand<device::Operand>& operands,
                  const Arguments& arguments, const Site& site) {
  std::array<Room, max_regions> regions;
  std::array<NamedAddress, max_regions> addresses;
  std::size_t count = 0;
  const auto add = [&](const Region& region) {
    if (region.footprint.address == nullptr) return;
    for (std::size_t i = 0; i < count; ++i) {
      const Region& earlier = regions[i].region;
      if (region.bounds.meet(earlier.bounds)) check_pair(contract, region, earlier, arguments);
    }
    addresses[count] = {region.name, region.footprint.address};
    std::construct_at(&regions[count++].region, region);
  };
  for (std::size_t i = 0; i < contract.roles.size(); ++i) {
    const Role& role = contract.roles[i];
    if (operands[i].data == nullptr) continue;
    Footprint footprint = footprint_of(role, operands[i], arguments.batch);
    if (role.listed() && site.coverage != nullptr && role.layout.kind() != Kind::pointers)
      footprint.listed = (*site.coverage)[role.places];
    add({role.name, &role, operands[i].stride, operands[i].ld, footprint});
  }
  constexpr int word = sizeof(std::int32_t);
  add({.name = "info", .footprint = {arguments.info, word, {.length = arguments.batch * contract.lines}}});
  add({.name = "failures", .footprint = {arguments.failures, word}});
  if (site.backend != nullptr) site.backend->check_reach({addresses.data(), count}, site.stream);
}

void check_assembly(const Contract& contract, const Arguments& arguments) {
  const std::span<const std::byte> data = bytes_of(arguments.data);
  if (data.data() == nullptr) refuse("data is null, but the assembly's functions need it");
  if (std::ssize(data) != contract.data_bytes)
    refuse("data has {} bytes, but the assembly's data_bytes is {}", data.size(), contract.data_bytes);
  if (contract.consumes && arguments.info == nullptr)
    refuse("info is null and the solution is consumed, so a failed system would pass for solved: give info");
}

}  // namespace

device::Number number_of(const Scalar& scalar, const std::optional<generator::ScalarUse>& use) {
  const std::complex<double> value = value_of(scalar).value_or(use ? use->usual : 0);
  return {value.real(), value.imag()};
}

void check_scalar(std::string_view name, const Scalar& scalar, Type type) {
  const auto& value = value_of(scalar);
  if (value && value->imag() != 0 && !generator::is_complex(type))
    refuse("{} has an imaginary part of {}, but the type is {}", name, value->imag(), generator::name(type));
}

void check_call(const Contract& contract, const Arguments& arguments) {
  if (arguments.batch < 0) refuse("batch is {}, but cannot be negative", arguments.batch);
  if (Wide{arguments.batch} * contract.lines > INT64_MAX / std::int64_t{sizeof(void*)}) {
    refuse("batch is {}: its size in bytes overflows 64 bits", arguments.batch);
  }
  const auto forbid = [&](std::string_view name, bool given, bool taken) {
    if (given && !taken)
      refuse("{} is given, but '{}' does not take it", name,
             generator::abbreviated(generator::to_text(contract.problem)));
  };
  for (std::size_t i = 0; i < std::size(operand_fields); ++i) {
    const auto& [name, member] = operand_fields[i];
    forbid(name, pointer_of(arguments.*member).address != nullptr, contract.takes[i]);
  }
  forbid("info", arguments.info != nullptr, contract.info);
  forbid("failures", arguments.failures != nullptr, contract.info);
  forbid("data", bytes_of(arguments.data).data() != nullptr, contract.data_bytes > 0);
  const auto check = [&](std::string_view name, const Scalar& scalar,
                         const std::optional<generator::ScalarUse>& use) {
    if (!value_of(scalar)) return;
    forbid(name, true, use.has_value());
    if (use && !use->real_because.empty() && value_of(scalar)->imag() != 0)
      refuse("{} has an imaginary part, so {}", name, use->real_because);
    check_scalar(name, scalar, contract.problem.type());
  };
  check("alpha", arguments.alpha, contract.alpha);
  check("beta", arguments.beta, contract.beta);
  check_alignment("info", arguments.info, alignof(std::int32_t));
  check_alignment("failures", arguments.failures, alignof(std::int32_t));
}

Footprint footprint_of(const Role& role, const device::Operand& operand, std::int64_t batch) {
  const Kind kind = role.layout.kind();
  if (kind == Kind::pointers) return {operand.data, sizeof(void*), {.length = batch}};
  const int element = facts(role.element).bytes;
  Lattice lattice = matrix_lattice(layout_in_call(role, operand), role.rows, role.columns);
  if (kind == Kind::interleaved) {
    Lattice entries{.length = batch, .count = role.rows, .ld = operand.stride};
    entries.systems = role.columns;
    entries.stride = role.columns > 1 ? lattice.ld * operand.stride : 0;
    return {operand.data, element, entries};
  }
  lattice.systems = batch;
  lattice.stride = operand.stride;
  return {operand.data, element, lattice};
}

PerOperand<device::Operand> checked_operands(const Contract& contract, const Arguments& arguments,
                                             const Site& site) {
  PerOperand<device::Operand> operands{};
  for (std::size_t i = 0; i < contract.roles.size(); ++i) {
    const Role& role = contract.roles[i];
    Pointer pointer = pointer_of(arguments.*role.member);
    // A stride of 0 shares one matrix as the layout does, and with it what goes with that matrix.
    if (role.partner && !pointer.stride && !role.listed() && operands[*role.partner].stride == 0 &&
        contract.roles[*role.partner].layout.kind() != Kind::pointers) {
      pointer.stride = 0;
    }
    operands[i] = checked(role, pointer, arguments.batch);
  }
  if (contract.data_bytes > 0) check_assembly(contract, arguments);
  check_memory(contract, operands, arguments, site);
  return operands;
}

device::Arguments kernel_arguments(const Contract& contract, const Arguments& arguments, const Site& site) {
  device::Arguments launch{};
  std::ranges::copy(checked_operands(contract, arguments, site), launch.operands);
  launch.info = arguments.info;
  launch.failures = arguments.failures;
  launch.end = arguments.batch * contract.lines;
  launch.nrhs = contract.nrhs;
  launch.length = contract.length;
  launch.alpha = number_of(arguments.alpha, contract.alpha);
  launch.beta = number_of(arguments.beta, contract.beta);
  return launch;
}

}  // namespace shoal::detail
