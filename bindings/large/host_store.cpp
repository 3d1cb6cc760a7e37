#include <cstring>

#include "store.hpp"

namespace shoal::large {
namespace {

class HostStore final : public Store {
 public:
  [[nodiscard]] Device device() const override { return Device::host(); }

  [[nodiscard]] Memory allocate(Index bytes) const override {
    return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
  }

  void zero(void* memory, Index bytes) const override { std::memset(memory, 0, bytes); }

  void copy(Way /*way*/, const Runs& runs) const override {
    for (Index k = 0; k < runs.count && runs.width > 0; ++k) {
      std::memcpy(static_cast<std::byte*>(runs.to) + k * runs.to_pitch,
                  static_cast<const std::byte*>(runs.from) + k * runs.from_pitch, runs.width);
    }
  }
};

}  // namespace

std::unique_ptr<Store> make_host_store() { return std::make_unique<HostStore>(); }

}  // namespace shoal::large
