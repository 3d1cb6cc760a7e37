// A member on the CPU. It does at once whatever is queued, and has the caller's memory copied as a GPU does,
// so that a machine without one runs the same schedules.
#include <cstring>

#include "plan/engine_state.hpp"
#include "port.hpp"

namespace shoal::detail::group {
namespace {

class HostPort final : public Port {
 public:
  explicit HostPort(const Engine& engine) : backend_(EngineAccess::state(engine).backend()) {}

  [[nodiscard]] Place locate(const void* /*address*/) const override { return Place::pageable; }
  [[nodiscard]] Size reach_from(const void* /*address*/) const override { return INT64_MAX; }
  Route connect(const Seat& /*other*/) override { return Route::same_device; }

  std::shared_ptr<std::byte> allocate(Size bytes) override {
    return std::static_pointer_cast<std::byte>(backend_->allocate(bytes));
  }
  std::shared_ptr<std::byte> allocate_pinned(Size bytes) override { return allocate(bytes); }

  void copy(Queue /*queue*/, const Rows& rows) override {
    for (Size i = 0; i < rows.count; ++i)
      std::memcpy(rows.to + i * rows.to_pitch, rows.from + i * rows.from_pitch, rows.width);
  }
  void launch(Queue /*queue*/, const std::function<void(Stream)>& work) override { work({}); }

  void follow(Stream /*stream*/, std::span<const void* const> /*operands*/) override {}
  void mark(Queue /*queue*/, int /*slot*/) override {}
  void wait(Queue /*queue*/, Queue /*other*/, int /*slot*/) override {}
  void await(int /*slot*/) override {}
  void drain() override {}

 private:
  std::shared_ptr<const Backend> backend_;
};

}  // namespace

std::unique_ptr<Port> make_host_port(const Engine& engine) { return std::make_unique<HostPort>(engine); }

}  // namespace shoal::detail::group
