#pragma once

#include "cuda/on_device.hpp"
#include "store.hpp"

namespace shoal::large {

/// A GPU, with the one stream on which its copies and its library work.
class GpuStore final : public Store {
 public:
  explicit GpuStore(int ordinal);
  GpuStore(const GpuStore&) = delete;
  GpuStore& operator=(const GpuStore&) = delete;
  ~GpuStore() override;

  [[nodiscard]] Device device() const override { return Device::cuda(ordinal_); }
  [[nodiscard]] Memory allocate(Index bytes) const override;
  void zero(void* memory, Index bytes) const override;
  void copy(Way way, const Runs& runs) const override;

  [[nodiscard]] CUstream stream() const { return stream_; }
  [[nodiscard]] detail::OnDevice enter() const { return {driver_, ordinal_}; }
  /// For destructors: runs the step on this GPU, unless the driver has gone.
  void release(const std::function<void()>& step) const noexcept;
  void wait() const;

 private:
  void queue_copy(Way way, const Runs& runs) const;

  const detail::Driver& driver_ = detail::Driver::get();
  int ordinal_;
  CUstream stream_ = nullptr;
};

/// Collective. Gives each rank its GPU, and refuses two ranks on one.
int choose_gpu(const Ranks& ranks, std::optional<int> ordinal, int rank_on_machine);

}  // namespace shoal::large
