#include "simulator.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <optional>
#include <random>
#include <utility>

namespace shoal::test {
namespace {

using group::Place;
using group::Queue;
using group::Size;

class Simulator final : public group::Port {
 public:
  Simulator(std::shared_ptr<Machine> machine, std::unique_ptr<Port> host)
      : machine_(std::move(machine)), host_(std::move(host)), bits_(machine_->order) {}

  [[nodiscard]] Place locate(const void* address) const override {
    const std::optional<Machine::Allocation> rest = rest_of(address);
    if (!rest) return Place::pageable;
    if (rest->owner == nullptr) return Place::pinned;
    return rest->owner == this ? Place::own : Place::other;
  }
  [[nodiscard]] Size reach_from(const void* address) const override { return rest_of(address).value().bytes; }
  Route connect(const group::Seat& other) override { return host_->connect(other); }

  std::shared_ptr<std::byte> allocate(Size bytes) override { return allocate_for(this, bytes); }
  std::shared_ptr<std::byte> allocate_pinned(Size bytes) override { return allocate_for(nullptr, bytes); }

  void follow(Stream /*stream*/, std::span<const void* const> /*operands*/) override {
    const std::scoped_lock lock(machine_->mutex);
    if (machine_->callers_work) std::exchange(machine_->callers_work, {})();
  }

  // It refuses what the driver does.
  void copy(Queue queue, const group::Rows& rows) override {
    bool legal = rows.width > 0 && rows.count > 0;
    for (const auto& [start, pitch] :
         {std::pair<const std::byte*, Size>(rows.to, rows.to_pitch), std::pair(rows.from, rows.from_pitch)}) {
      const auto rest = rest_of(start);
      legal &= rows.count == 1 || (pitch >= rows.width && pitch <= INT32_MAX);
      legal &= !rest || (rows.count - 1) * pitch + rows.width <= rest->bytes;
    }
    if (!legal)
      FAIL_CHECK("the driver would refuse a copy of " << rows.count << " x " << rows.width << " bytes");
    lane(queue).waiting.push_back({[this, queue, rows] { host_->copy(queue, rows); }});
  }
  void launch(Queue queue, const std::function<void(Stream)>& work) override {
    lane(queue).waiting.push_back({[work] { work({}); }});
  }

  void mark(Queue queue, int slot) override { lane(queue).marks.at(slot) = lane(queue).queued(); }
  void wait(Queue queue, Queue other, int slot) override {
    lane(queue).waiting.push_back({[] {}, other, lane(other).marks.at(slot)});
  }
  void await(int slot) override { run_until(Queue::out, lane(Queue::out).marks.at(slot)); }
  void drain() override {
    for (const Queue queue : {Queue::in, Queue::work, Queue::out}) run_until(queue, lane(queue).queued());
  }

 private:
  struct Item {
    std::function<void()> action;
    Queue after = Queue::in;
    Size after_count = 0;
  };

  struct Lane {
    std::deque<Item> waiting;
    Size done = 0;
    std::array<Size, group::max_slots> marks = {};

    [[nodiscard]] Size queued() const { return done + std::ssize(waiting); }
  };

  Lane& lane(Queue queue) { return lanes_[static_cast<int>(queue)]; }

  void run_until(Queue target, Size count) {
    std::array ranking = {Queue::in, Queue::work, Queue::out};
    for (int i = 0; i < machine_->order % 6; ++i) std::ranges::next_permutation(ranking);
    while (lane(target).done < count) {
      if (machine_->order >= 6) std::swap(ranking[0], ranking[bits_() % ranking.size()]);
      const auto* const ready = std::ranges::find_if(ranking, [&](Queue queue) {
        const std::deque<Item>& waiting = lane(queue).waiting;
        return !waiting.empty() && lane(waiting.front().after).done >= waiting.front().after_count;
      });
      Lane& next = lane(ranking.at(ready - ranking.data()));
      const Item item = std::move(next.waiting.front());
      next.waiting.pop_front();
      ++next.done;
      item.action();
    }
  }

  std::shared_ptr<std::byte> allocate_for(const void* owner, Size bytes) {
    const std::shared_ptr<std::byte> memory = host_->allocate(bytes);
    std::memset(memory.get(), 0xff, bytes);
    const std::scoped_lock lock(machine_->mutex);
    machine_->allocations[memory.get()] = {bytes, owner};
    return {memory.get(), [machine = machine_, memory](std::byte* data) {
              const std::scoped_lock freeing(machine->mutex);
              machine->allocations.erase(data);
            }};
  }

  [[nodiscard]] std::optional<Machine::Allocation> rest_of(const void* address) const {
    const auto* byte = static_cast<const std::byte*>(address);
    const std::scoped_lock lock(machine_->mutex);
    const auto after = machine_->allocations.upper_bound(byte);
    if (after == machine_->allocations.begin()) return {};
    const auto& [start, allocation] = *std::prev(after);
    if (!std::less{}(byte, start + allocation.bytes)) return {};
    return Machine::Allocation{start + allocation.bytes - byte, allocation.owner};
  }

  std::shared_ptr<Machine> machine_;
  std::unique_ptr<Port> host_;
  std::mt19937 bits_;
  std::array<Lane, 3> lanes_;
};

}  // namespace

std::unique_ptr<group::Port> simulate(const std::shared_ptr<Machine>& machine,
                                      std::unique_ptr<group::Port> host) {
  return std::make_unique<Simulator>(machine, std::move(host));
}

}  // namespace shoal::test
