#include "plan/check_arguments.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "backend.hpp"
#include "plan/roles.hpp"
#include "problem/text.hpp"
#include "refuse.hpp"

namespace shoal::detail {
namespace {

using generator::Problem;
using generator::Slot;
using Kind = Layout::Kind;
__extension__ using Wide = __int128;  // holds any product of two sizes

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
  const Lattice runs = matrix_lattice(role.layout, role.rows, role.columns);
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
  if (role.listed && pointer.stride)
    refuse("{} has a stride, but in a mixed batch the plan has its offsets", role.name);
  return {const_cast<void*>(pointer.address),
          {role.listed ? 0 : checked_stride(role, pointer.stride, batch)}};
}

// The input that x may replace.
Slot replaced_slot(const Problem& problem) { return problem.inverts() ? Slot::a : Slot::b; }

void check_in_place(const Problem& problem, bool same_stride, const Arguments& arguments) {
  const std::string_view input = generator::name(replaced_slot(problem));
  if (problem.x != generator::usual_x(problem) || !same_stride)
    refuse("x is {0} itself, so it needs the same layout and stride as {0}", input);
  if (problem.has_info() && arguments.info == nullptr) {
    refuse(
        "info is null and x is {0}, so a failed system, which keeps its {0}, would pass for solved: give "
        "info, or a separate x",
        input);
  }
}

// Whatever a launch reads or writes through one of its arguments.
struct Region {
  std::string_view name;
  const Role* role = nullptr;  // none for info and failures
  std::int64_t stride = 0;
  Footprint footprint = {};

  [[nodiscard]] bool written() const { return role == nullptr || role->written; }
  [[nodiscard]] bool is(Slot slot) const { return role != nullptr && role->slot == slot; }
};

// Left unset, since most are never used, and a run would notice the time.
union Room {
  Room() {}  // NOLINT(modernize-use-equals-default): that would delete it
  Region region;
};

constexpr std::size_t max_regions = generator::slot_count + 2;

std::span<const Lattice> listed_places(const Problem& problem, const Places& places, Slot slot) {
  if (slot == Slot::pivots) return places.pivots;
  return slot == Slot::b || (slot == Slot::x && !problem.inverts()) ? places.sides : places.matrices;
}

// `later` comes after `earlier` among the roles.
void check_pair(const Problem& problem, const Region& later, const Region& earlier,
                const Arguments& arguments) {
  const bool same = later.footprint.address == earlier.footprint.address;
  if (same && later.is(Slot::x) && earlier.is(replaced_slot(problem)))
    return check_in_place(problem, later.stride == earlier.stride, arguments);
  if (same && later.is(Slot::factors) && earlier.is(Slot::a)) {
    if (later.role->layout != earlier.role->layout || later.stride != earlier.stride)
      refuse("factors is a itself, so it needs the same layout and stride as a");
    return;
  }
  if (!later.written() && !earlier.written() && (!same || later.role->element == earlier.role->element))
    return;
  if (!overlap(later.footprint, earlier.footprint)) return;
  const auto [name, other] = earlier.is(Slot::pivots) && later.role != nullptr
                                 ? std::pair(earlier.name, later.name)
                                 : std::pair(later.name, earlier.name);
  if (same) refuse("{} is {} itself, but must be separate from it", name, other);
  refuse("{} overlaps {}, but {} is written, so they may share no memory", name, other,
         later.written() ? later.name : earlier.name);
}

void check_memory(const Problem& problem, const PerOperand<Role>& roles,
                  const PerOperand<device::Operand>& operands, const Arguments& arguments, const Site& site) {
  std::array<Room, max_regions> regions;
  std::array<NamedAddress, max_regions> addresses;
  std::size_t count = 0;
  const auto add = [&](const Region& region) {
    if (region.footprint.address == nullptr) return;
    for (std::size_t i = 0; i < count; ++i) check_pair(problem, region, regions[i].region, arguments);
    addresses[count] = {region.name, region.footprint.address};
    std::construct_at(&regions[count++].region, region);
  };
  for (std::size_t i = 0; i < roles.size(); ++i) {
    const Role& role = roles[i];
    if (operands[i].data == nullptr) continue;
    Footprint footprint = footprint_of(role, operands[i], arguments.batch);
    if (role.listed && site.places != nullptr && role.layout.kind() != Kind::pointers)
      footprint.listed = listed_places(problem, *site.places, role.slot);
    add({role.name, &role, operands[i].stride, footprint});
  }
  constexpr int word = sizeof(std::int32_t);
  add({.name = "info", .footprint = {arguments.info, word, {.length = arguments.batch}}});
  add({.name = "failures", .footprint = {arguments.failures, word}});
  if (site.backend != nullptr) site.backend->check_reach({addresses.data(), count}, site.stream);
}

void check_shift(const Problem& problem, const Arguments& arguments) {
  for (const auto& [name, scalar] : {std::pair{"alpha", &arguments.alpha}, {"beta", &arguments.beta}}) {
    if (value_of(*scalar).value_or(0).imag() != 0 && problem.family() == generator::Family::cholesky)
      refuse("{} has an imaginary part, so the shifted matrix would not be Hermitian", name);
  }
}

void check_assembly(const Problem& problem, const Arguments& arguments) {
  const std::span<const std::byte> data = bytes_of(arguments.data);
  if (data.data() == nullptr) refuse("data is null, but the assembly's functions need it");
  if (std::ssize(data) != problem.data_bytes)
    refuse("data has {} bytes, but the assembly's data_bytes is {}", data.size(), problem.data_bytes);
  if (problem.consume && arguments.info == nullptr)
    refuse("info is null and the solution is consumed, so a failed system would pass for solved: give info");
}

device::Number number_of(const Scalar& scalar, double usual) {
  const std::complex<double> value = value_of(scalar).value_or(usual);
  return {value.real(), value.imag()};
}

}  // namespace

void check_scalar(std::string_view name, const Scalar& scalar, Type type) {
  const auto& value = value_of(scalar);
  if (value && value->imag() != 0 && !generator::is_complex(type))
    refuse("{} has an imaginary part of {}, but the type is {}", name, value->imag(), generator::name(type));
}

void check_call(const Problem& problem, const Arguments& arguments) {
  if (arguments.batch < 0) refuse("batch is {}, but cannot be negative", arguments.batch);
  if (arguments.batch > INT64_MAX / std::int64_t{sizeof(void*)}) {
    refuse("batch is {}: its size in bytes overflows 64 bits", arguments.batch);
  }
  const auto forbid = [&](std::string_view name, bool given, bool taken) {
    if (given && !taken)
      refuse("{} is given, but '{}' does not take it", name,
             generator::abbreviated(generator::to_text(problem)));
  };
  unsigned taken = 0;
  for (const generator::Shape& shape : generator::operands_of(problem))
    taken |= 1U << static_cast<int>(shape.slot);
  for (int index = 0; index < generator::slot_count; ++index) {
    const auto slot = static_cast<Slot>(index);
    if (pointer_of(arguments.*member_of(slot)).address != nullptr)
      forbid(generator::name(slot), true, (taken >> index & 1U) != 0);
  }
  forbid("info", arguments.info != nullptr, problem.has_info());
  forbid("failures", arguments.failures != nullptr, problem.has_info());
  forbid("alpha", value_of(arguments.alpha).has_value(), problem.has_alpha() || problem.shifted);
  forbid("beta", value_of(arguments.beta).has_value(), problem.multiplies() || problem.shifted);
  forbid("data", bytes_of(arguments.data).data() != nullptr, problem.assembles());
  if (problem.shifted) check_shift(problem, arguments);
  check_scalar("alpha", arguments.alpha, problem.type);
  check_scalar("beta", arguments.beta, problem.type);
  check_alignment("info", arguments.info, alignof(std::int32_t));
  check_alignment("failures", arguments.failures, alignof(std::int32_t));
}

Footprint footprint_of(const Role& role, const device::Operand& operand, std::int64_t batch) {
  const Kind kind = role.layout.kind();
  if (kind == Kind::pointers) return {operand.data, sizeof(void*), {.length = batch}};
  const int element = facts(role.element).bytes;
  if (kind == Kind::interleaved)
    return {
        operand.data, element, {.length = batch, .count = role.rows * role.columns, .ld = operand.stride}};
  Lattice lattice = matrix_lattice(role.layout, role.rows, role.columns);
  lattice.systems = batch;
  lattice.stride = operand.stride;
  return {operand.data, element, lattice};
}

PerOperand<device::Operand> checked_operands(const Problem& problem, const PerOperand<Role>& roles,
                                             const Arguments& arguments, const Site& site) {
  PerOperand<device::Operand> operands;
  for (const Role& role : roles) {
    Pointer pointer = pointer_of(arguments.*role.member);
    // A stride of 0 shares one matrix as the layout does, and its pivots with it.
    if (role.slot == Slot::pivots && !role.written && !pointer.stride && problem.a.kind() != Kind::pointers &&
        !role.listed && operands[0].stride == 0) {
      pointer.stride = 0;
    }
    operands.push_back(checked(role, pointer, arguments.batch));
  }
  if (problem.assembles()) check_assembly(problem, arguments);
  check_memory(problem, roles, operands, arguments, site);
  return operands;
}

device::Arguments kernel_arguments(const Problem& problem, const PerOperand<Role>& roles,
                                   const Arguments& arguments, const Site& site) {
  using Launch = device::Arguments;
  // In the order of Slot.
  constexpr device::Operand Launch::*fields[] = {
      &Launch::a,     &Launch::pivots,  &Launch::b,      &Launch::x,     nullptr,
      nullptr,        &Launch::tau,     &Launch::det,    &Launch::det,   &Launch::logarithm,
      &Launch::rcond, &Launch::factors, &Launch::alphas, &Launch::betas, &Launch::mask};
  const PerOperand<device::Operand> operands = checked_operands(problem, roles, arguments, site);
  Launch launch{};
  for (std::size_t i = 0; i < roles.size(); ++i)
    launch.*fields[static_cast<int>(roles[i].slot)] = operands[i];
  launch.info = arguments.info;
  launch.failures = arguments.failures;
  launch.end = arguments.batch;
  launch.nrhs = static_cast<int>(problem.nrhs);
  launch.alpha = number_of(arguments.alpha, 1);
  launch.beta = number_of(arguments.beta, 1);
  return launch;
}

device::Product product_arguments(const Problem& problem, const PerOperand<Role>& roles,
                                  const Arguments& arguments, const Site& site) {
  const PerOperand<device::Operand> operands = checked_operands(problem, roles, arguments, site);
  return {.a = operands[0],
          .b = operands[1],
          .c = operands[2],
          .alpha = operands[0].data == nullptr ? device::Number{} : number_of(arguments.alpha, 1),
          .beta = number_of(arguments.beta, 0),
          .systems = arguments.batch,
          .first_turn = 0,
          .end_turn = 0};
}

}  // namespace shoal::detail
