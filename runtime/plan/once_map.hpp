#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <string>
#include <unordered_map>
#include <variant>

#include <shoal/error.hpp>

namespace shoal::detail {

/// Values that are slow to make. Threads that ask for one key wait for a single making of it; different keys
/// are made side by side. A failure reaches all who waited, and is then forgotten, so that a later call tries
/// again.
template <class Key, class Value, class Hash = std::hash<Key>>
class OnceMap {
 public:
  OnceMap() = default;
  /// Forgets every value that is made whenever it holds this many.
  explicit OnceMap(std::size_t limit) : limit_(limit) {}

  template <class Make>
  Value get(const Key& key, Make make) {
    std::unique_lock lock(mutex_);
    if (const auto found = values_.find(key); found != values_.end() && !found->second.orphaned()) {
      const std::shared_future<Outcome> outcome = found->second.outcome;
      lock.unlock();
      if (const auto* failure = std::get_if<Failure>(&outcome.get()))
        throw Error(failure->kind, failure->message);
      return std::get<Value>(outcome.get());
    }
    if (values_.size() >= limit_)
      std::erase_if(values_, [](const auto& entry) { return entry.second.ready(); });
    std::promise<Outcome> promise;
    values_.insert_or_assign(key, Slot{promise.get_future(), getpid()});
    lock.unlock();
    try {
      Value value = make();
      promise.set_value(value);
      return value;
    } catch (const Error& error) {
      lock.lock();
      values_.erase(key);
      promise.set_value(Failure{error.kind(), error.what()});
      throw;
    } catch (...) {
      lock.lock();
      values_.erase(key);
      promise.set_exception(std::current_exception());
      throw;
    }
  }

 private:
  // Each waiter throws an Error of its own. A shared one is freed by a count inside the C++ library, which
  // ThreadSanitizer cannot see, so it would report a race in the user's handler.
  struct Failure {
    Error::Kind kind;
    std::string message;
  };
  using Outcome = std::variant<Value, Failure>;

  struct Slot {
    std::shared_future<Outcome> outcome;
    pid_t maker;

    [[nodiscard]] bool ready() const {
      return outcome.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }
    // A forked child has none of the threads that were making values, and would wait for ever.
    [[nodiscard]] bool orphaned() const { return !ready() && maker != getpid(); }
  };

  std::size_t limit_ = SIZE_MAX;
  std::mutex mutex_;
  std::unordered_map<Key, Slot, Hash> values_;
};

}  // namespace shoal::detail
