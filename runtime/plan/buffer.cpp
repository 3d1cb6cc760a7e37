#include <shoal/buffer.hpp>

#include <cstdint>

#include "plan/engine_state.hpp"
#include "refuse.hpp"

namespace shoal::detail {
namespace {

void check_fits(std::size_t copied, std::size_t held) {
  if (copied > held) refuse("a copy of {} bytes is larger than its buffer of {}", copied, held);
}

}  // namespace

Memory::Memory(const Engine& engine, std::size_t count, std::size_t element_bytes)
    : backend_(EngineAccess::state(engine).backend()), bytes_(count * element_bytes) {
  if (count > PTRDIFF_MAX / element_bytes) {
    refuse("a buffer of {} elements of {} bytes overflows the address space", count, element_bytes);
  }
  if (count > 0) data_ = backend_->allocate(bytes_);
}

void Memory::upload(std::span<const std::byte> from, Stream stream) {
  check_fits(from.size(), bytes());
  if (!from.empty()) backend_->upload(data(), from.data(), from.size(), stream);
}

void Memory::download(std::span<std::byte> to, Stream stream) const {
  check_fits(to.size(), bytes());
  if (!to.empty()) backend_->download(to.data(), data(), to.size(), stream);
}

}  // namespace shoal::detail
