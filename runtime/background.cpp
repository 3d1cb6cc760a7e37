#include "background.hpp"

#include <pthread.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <new>
#include <thread>

#include "parallel.hpp"

namespace shoal::detail {
namespace {

class Pool {
 public:
  // Never destroyed, as a worker may still be leaving when the process ends.
  static Pool& instance() {
    static Pool* const pool = [] {
      pthread_atfork(nullptr, nullptr, [] { new (&instance()) Pool; });
      return new Pool;
    }();
    return *pool;
  }

  void add(std::function<void()> job) {
    const std::scoped_lock lock(mutex_);
    if (workers_ < hardware_threads()) {
      std::thread([this] { work(); }).detach();
      ++workers_;
    }
    jobs_.push_back(std::move(job));
  }

  void wait() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return workers_ == 0; });
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (!jobs_.empty()) {
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
    }
    --workers_;
    idle_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable idle_;
  std::deque<std::function<void()>> jobs_;
  std::size_t workers_ = 0;
};

// A compile that is under way would crash once exit() reached the compiler's static destructors. Those are
// registered too late for an atexit handler to precede them, but the exiting thread's own objects go first of
// all.
struct WaitAtExit {
  Pool& pool = Pool::instance();
  ~WaitAtExit() { pool.wait(); }
};

[[maybe_unused]] const Pool& armed_on_the_main_thread = []() -> const Pool& {
  thread_local const WaitAtExit guard;
  return guard.pool;
}();

}  // namespace

void run_in_background(std::function<void()> job) { Pool::instance().add(std::move(job)); }

}  // namespace shoal::detail
