#include "launch.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <mutex>
#include <stdexcept>

namespace shoal::python {
namespace {

Device device_at(int place) { return place < 0 ? Device::host() : Device::cuda(place); }

// Never destroyed, as XLA's threads may still be running when the process exits.
template <class T, class Options>
const T& kept_for(int place, const Options& options) {
  static std::mutex mutex;
  static auto* const kept = new std::map<int, T>;
  const std::scoped_lock lock(mutex);
  return kept->try_emplace(place, options).first->second;
}

template <class T>
T* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): Python has only numbers
}

Operand operand_at(std::uintptr_t address, ElementType type, std::optional<std::int64_t> stride,
                   std::optional<std::int64_t> ld) {
  switch (type) {
    case ElementType::f32: return {pointer_to<float>(address), stride, ld};
    case ElementType::f64: return {pointer_to<double>(address), stride, ld};
    case ElementType::c64: return {pointer_to<std::complex<float>>(address), stride, ld};
    case ElementType::c128: return {pointer_to<std::complex<double>>(address), stride, ld};
    default: return {pointer_to<std::int32_t>(address), stride, ld};
  }
}

}  // namespace

const Engine& engine_at(int place) {
  return kept_for<Engine>(place, EngineOptions{.device = device_at(place)});
}

const Group& group_at(int place) {
  return kept_for<Group>(place, GroupOptions{.devices = {device_at(place)}});
}

Launch::Launch(const Engine& engine, std::optional<Group> group, const std::string& problem,
               const std::vector<NamedOperand>& operands, std::optional<double> alpha)
    : plan_(engine.plan(problem)), group_(std::move(group)), alpha_(alpha ? Scalar(*alpha) : Scalar()) {
  const auto taken = plan_.operands();
  for (const auto& [name, stride, ld] : operands) {
    const auto found = std::ranges::find(taken, name, &OperandInfo::name);
    if (found == taken.end() && name != "info")
      throw std::invalid_argument(plan_.info().problem + " takes no " + name);
    slots_.push_back({found == taken.end() ? nullptr : &*found, stride, ld});
  }
}

void Launch::run(std::int64_t batch, std::span<const std::uintptr_t> addresses, std::uintptr_t stream,
                 std::uintptr_t failures) const {
  if (addresses.size() != slots_.size()) throw std::invalid_argument("each operand needs one address");
  Arguments arguments{.batch = batch, .failures = pointer_to<std::int32_t>(failures), .alpha = alpha_};
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const auto& [operand, stride, ld] = slots_[i];
    if (operand == nullptr) {
      arguments.info = pointer_to<std::int32_t>(addresses[i]);
    } else {
      arguments.*operand->member = operand_at(addresses[i], operand->type, stride, ld);
    }
  }
  if (group_) return group_->run(plan_, arguments);
  plan_.run(arguments, pointer_to<CUstream_st>(stream));
}

}  // namespace shoal::python
