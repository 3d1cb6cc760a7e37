#include "plan/background.hpp"

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <memory>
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
      pthread_atfork([] { instance().pause(); }, [] { instance().resume(); },
                     [] { instance().start_anew(); });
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

  void stop() {
    std::deque<std::function<void()>> dropped;
    std::unique_lock lock(mutex_);
    dropped.swap(jobs_);
    changed_.wait(lock, [this] { return workers_ == 0; });
  }

 private:
  // A job holds locks, the compiler's and the loader's among them, that nobody would release in a child.
  // The wait is bounded because a job may in turn need something that the forking thread holds.
  void pause() {
    std::unique_lock lock(mutex_);
    ++forks_;
    changed_.wait_for(lock, std::chrono::seconds(30), [this] { return running_ == 0; });
    lock.release();
  }

  void resume() {
    const std::scoped_lock lock(std::adopt_lock, mutex_);
    --forks_;
    changed_.notify_all();
  }

  void start_anew() {
    std::destroy_at(&jobs_);
    new (this) Pool;
  }

  void work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      changed_.wait(lock, [this] { return forks_ == 0; });
      if (jobs_.empty()) break;
      std::function<void()> job = std::move(jobs_.front());
      jobs_.pop_front();
      ++running_;
      lock.unlock();
      job();
      job = nullptr;
      lock.lock();
      --running_;
      changed_.notify_all();
    }
    --workers_;
    changed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  std::size_t workers_ = 0;
  std::size_t running_ = 0;
  std::size_t forks_ = 0;
};

// A compile that is under way would crash once exit() reached the compiler's static destructors. Those of the
// first compile are registered too late for an atexit handler to precede them, but the exiting thread's own
// objects go first of all.
struct StopAtExit {
  Pool& pool = Pool::instance();
  ~StopAtExit() { pool.stop(); }
};

[[maybe_unused]] const Pool* const armed_on_the_main_thread = [] {
  thread_local const StopAtExit guard;
  return &guard.pool;
}();

}  // namespace

void run_in_background(std::function<void()> job) { Pool::instance().add(std::move(job)); }

void stop_background_first_at_exit() {
  std::atexit([] { Pool::instance().stop(); });
}

}  // namespace shoal::detail
