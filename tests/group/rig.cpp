#include "rig.hpp"

#include <dlfcn.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include <cuda.h>
#include <cudaTypedefs.h>

#include "device.hpp"
#include "group/matrix_pieces.hpp"

namespace shoal::test {
namespace {

class Probe final : public group::Port {
  using Queue = group::Queue;

 public:
  Probe(std::unique_ptr<Port> port, std::shared_ptr<Watch> watch)
      : port_(std::move(port)), watch_(std::move(watch)) {}

  [[nodiscard]] group::Place locate(const void* address) const override { return port_->locate(address); }
  [[nodiscard]] Size reach_from(const void* address) const override { return port_->reach_from(address); }
  Route connect(const group::Seat& other) override { return port_->connect(other); }

  std::shared_ptr<std::byte> allocate(Size bytes) override {
    count_call();
    return counted(port_->allocate(bytes), bytes, &Watch::held);
  }
  std::shared_ptr<std::byte> allocate_pinned(Size bytes) override {
    count_call();
    return counted(port_->allocate_pinned(bytes), bytes, &Watch::pinned);
  }

  void follow(Stream stream, std::span<const void* const> operands) override {
    if (watch_->omitted != Wait::for_caller) port_->follow(stream, operands);
  }
  void copy(Queue queue, const group::Rows& rows) override {
    begin(queue);
    watch_->copied += rows.width * rows.count;
    port_->copy(queue, rows);
  }
  void launch(Queue queue, const std::function<void(Stream)>& work) override {
    begin(queue);
    ++watch_->launches;
    port_->launch(queue, work);
  }
  void mark(Queue queue, int slot) override {
    if (queue == watch_->slow) paused_ = false;
    port_->mark(queue, slot);
  }
  void wait(Queue queue, Queue other, int slot) override {
    if (watch_->omitted != (queue == Queue::work ? Wait::work_for_loads : Wait::stores_for_work))
      port_->wait(queue, other, slot);
  }
  void await(int slot) override {
    count_call();
    if (watch_->omitted == Wait::for_first_slot) return watch_->omitted.reset();
    if (watch_->omitted != Wait::for_results) port_->await(slot);
  }
  void drain() override {
    port_->drain();
    watch_->busy = false;
  }

 private:
  void count_call() {
    if (watch_->calls++ == watch_->failing_call) throw Error(Error::Kind::device, "a planted fault");
  }

  void begin(Queue queue) {
    count_call();
    watch_->busy = true;
    if (!on_gpu() || queue != watch_->slow || std::exchange(paused_, true)) return;
    port_->launch(queue, [](Stream stream) { pause(detail::driver_handle(stream)); });
  }

  std::shared_ptr<std::byte> counted(const std::shared_ptr<std::byte>& memory, Size bytes,
                                     Size Watch::*count) {
    (*watch_).*count += bytes;
    watch_->most_held = std::max(watch_->most_held, watch_->held);
    return {memory.get(), [memory, bytes, count, watch = watch_](std::byte*) { (*watch).*count -= bytes; }};
  }

  std::unique_ptr<Port> port_;
  std::shared_ptr<Watch> watch_;
  bool paused_ = false;
};

}  // namespace

std::string to_text(Where where) {
  return std::array{"pageable", "pinned", "first-member", "last-member"}[static_cast<int>(where)];
}

const Engine& the_engine() {
  static const Engine engine({.device = device()});
  return engine;
}

void* driver_entry(const char* name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

void pause(CUstream_st* stream) {
  static const auto queue_call =
      reinterpret_cast<PFN_cuLaunchHostFunc_v10000>(driver_entry("cuLaunchHostFunc"));
  const auto sleep = [](void* /*nothing*/) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  CHECK(queue_call(stream, sleep, nullptr) == CUDA_SUCCESS);
}

Rig::Rig(std::size_t members, std::optional<Size> cap, int order) : cap_(cap) {
  machine_->order = order;
  group_ = group::Access::make({.devices = std::vector(members, device()), .memory_cap = cap},
                               [&](std::size_t /*member*/, std::unique_ptr<group::Port> port) {
                                 if (!on_gpu()) port = simulate(machine_, std::move(port));
                                 ports_.push_back(port.get());
                                 watches_.push_back(std::make_shared<Watch>());
                                 return std::make_unique<Probe>(std::move(port), watches_.back());
                               });
}

Size Rig::copied() const {
  Size bytes = 0;
  for (const auto& watch : watches_) bytes += watch->copied;
  return bytes;
}

std::shared_ptr<std::byte> Rig::place(const Bytes& bytes, Where where) const {
  if (bytes.empty()) return nullptr;
  if (where == Where::pageable) {
    const auto copy = std::make_shared<Bytes>(bytes);
    return {copy, copy->data()};
  }
  group::Port& port = *(where == Where::last_member ? ports_.back() : ports_.front());
  auto memory =
      where == Where::pinned ? port.allocate_pinned(std::ssize(bytes)) : port.allocate(std::ssize(bytes));
  transfer(memory.get(), bytes.data(), bytes.size());
  return memory;
}

void Rig::transfer(std::byte* to, const std::byte* from, std::size_t count) const {
  for (group::Port* port : ports_) {
    if (port->locate(to) != group::Place::own && port->locate(from) != group::Place::own) continue;
    port->copy(group::Queue::in, {to, from, static_cast<Size>(count)});
    return port->drain();
  }
  std::copy_n(from, count, to);
}

Bytes Rig::read(const std::byte* from, std::size_t count) const {
  Bytes bytes(count);
  if (count > 0) transfer(bytes.data(), from, count);
  return bytes;
}

void Rig::check_tidy() const {
  for (const auto& watch : watches_) {
    CHECK(watch->most_held <= cap_.value_or(INT64_MAX));
    CHECK_FALSE(watch->busy);
  }
}

}  // namespace shoal::test
