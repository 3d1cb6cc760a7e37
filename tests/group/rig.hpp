// A group that a test can watch and disturb: several contexts on the GPU, or simulated GPUs on the host.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <shoal/shoal.hpp>

#include "simulator.hpp"

namespace shoal::test {

using Bytes = std::vector<std::byte>;
using group::Size;

/// One kind of wait that a group makes.
enum class Wait { for_caller, work_for_loads, stores_for_work, for_first_slot, for_results };

/// What has happened on one member, and what is to go wrong there.
struct Watch {
  Size held = 0;  // bytes of device memory
  Size most_held = 0;
  Size pinned = 0;
  Size copied = 0;  // bytes
  int launches = 0;
  bool busy = false;  // has had work queued since it was last drained
  int calls = 0;      // that allocate, queue or await

  std::optional<int> failing_call;
  std::optional<Wait> omitted;
  std::optional<group::Queue> slow;  // on the GPU, pauses before each step
};

enum class Where { pageable, pinned, first_member, last_member };
inline const std::vector<Where> everywhere = {Where::pageable, Where::pinned, Where::first_member,
                                              Where::last_member};

std::string to_text(Where where);

/// One for all tests, so that each kernel is loaded once.
const Engine& the_engine();

/// One of the driver's entry points, by the name that it exports.
void* driver_entry(const char* name);

/// On the GPU: keeps a stream waiting for some milliseconds.
void pause(CUstream_st* stream);

class Rig {
 public:
  /// `order` is that of a Machine.
  explicit Rig(std::size_t members, std::optional<Size> cap = {}, int order = 0);

  [[nodiscard]] const Group& group() const { return *group_; }
  const Group* operator->() const { return &*group_; }
  [[nodiscard]] Watch& watch(std::size_t member) const { return *watches_[member]; }
  [[nodiscard]] Machine& machine() const { return *machine_; }
  [[nodiscard]] Size copied() const;

  /// Exactly as large as the bytes. No Watch counts it.
  [[nodiscard]] std::shared_ptr<std::byte> place(const Bytes& bytes, Where where) const;
  [[nodiscard]] Bytes read(const std::byte* from, std::size_t count) const;

  /// No member has gone past the cap or left work queued.
  void check_tidy() const;

 private:
  void transfer(std::byte* to, const std::byte* from, std::size_t count) const;

  std::optional<Size> cap_;
  std::shared_ptr<Machine> machine_ = std::make_shared<Machine>();
  std::vector<std::shared_ptr<Watch>> watches_;
  std::vector<group::Port*> ports_;  // those behind the watches
  std::optional<Group> group_;
};

template <class T>
Bytes bytes_of(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

/// Calls `action` with a null pointer to the type's element.
template <class Action>
auto with_element(Type type, const Action& action) {
  switch (type) {
    case Type::f32: return action(static_cast<float*>(nullptr));
    case Type::f64: return action(static_cast<double*>(nullptr));
    case Type::c64: return action(static_cast<std::complex<float>*>(nullptr));
    case Type::c128: break;
  }
  return action(static_cast<std::complex<double>*>(nullptr));
}

}  // namespace shoal::test
