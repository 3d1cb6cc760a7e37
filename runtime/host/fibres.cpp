// There is no scheduler. At a warp's exchange a fibre passes control to the next lane of its warp, round and
// round, so that when control comes back every lane has arrived. At a block's barrier it passes control to
// the next thread of the block. A warp therefore runs as far ahead of the others as the kernel lets it.
#include "host/fibres.hpp"

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <memory>
#include <vector>

#include <shoal/error.hpp>

#include "host/sanitizers.hpp"

namespace shoal::detail {
namespace {

using device::warp_lanes;

constexpr std::size_t stack_bytes = std::size_t{128} * 1024;
constexpr unsigned char poison = 0xff;  // NaN in both precisions

// A place to run, with what the sanitizers must be told about it.
struct Context {
  ucontext_t state{};
  const void* stack = nullptr;
  std::size_t stack_size = 0;
  void* sanitizer = nullptr;
  bool left = false;  // so `resume` says where to go on
  void* resume[5]{};
};

#if defined(__clang__) && !defined(__x86_64__)
// Clang has the builtins below for few processors.
void switch_stacks(Context& from, Context& to) { swapcontext(&from.state, &to.state); }
#else
__attribute__((noinline, no_sanitize("address", "thread"))) void enter(Context& to) {
  if (!to.left) setcontext(&to.state);
  __builtin_longjmp(to.resume, 1);
}

// swapcontext makes a system call for the signal mask, which would be most of a kernel's time.
__attribute__((noinline, no_sanitize("address", "thread"))) void switch_stacks(Context& from, Context& to) {
  from.left = true;
  if (__builtin_setjmp(from.resume) == 0) enter(to);
}
#endif

struct Progress {
  long exchanges = 0;
  long barriers = 0;
  bool finished = false;

  friend bool operator==(const Progress&, const Progress&) = default;
};

struct Fibre {
  Context context;
  device::HostThread thread{};
  Progress progress;
};

class BlockRunner {
 public:
  BlockRunner(const HostLaunch& launch, const std::function<void()>& entry)
      : launch_(launch),
        entry_(entry),
        stacks_(std::make_unique_for_overwrite<char[]>(launch.threads * stack_bytes)),
        shared_(launch.shared_bytes),
        fibres_(launch.threads) {
    for (int turn = 0; turn < launch.threads; ++turn) prepare(turn);
#ifdef SHOAL_THREAD_SANITIZER
    caller_.sanitizer = __tsan_get_current_fiber();
#endif
    running = this;
  }
  BlockRunner(const BlockRunner&) = delete;
  BlockRunner& operator=(const BlockRunner&) = delete;

  ~BlockRunner() {
#ifdef SHOAL_THREAD_SANITIZER
    for (const Fibre& fibre : fibres_) __tsan_destroy_fiber(fibre.context.sanitizer);
#endif
    running = nullptr;
  }

  void run(int block, int slice, Grid grid) {
    std::ranges::fill(shared_, poison);
    for (Fibre& fibre : fibres_) {
      fibre.thread = {fibre.thread.index, block, grid.blocks, slice, grid.slices, shared_.data()};
      fibre.progress = {};
    }
    turn_ = 0;
    jump(caller_, fibres_[0].context);
    if (!in_step_) {
      throw Error(Error::Kind::device,
                  "the threads of a block did not all reach the same barriers and shuffles");
    }
  }

  static const device::HostThread* thread() { return &running->fibres_[running->turn_].thread; }

  static void block_barrier() {
    BlockRunner& self = *running;
    ++self.fibres_[self.turn_].progress.barriers;
    self.pass_to((self.turn_ + 1) % self.launch_.threads, self.follows_in_block());
  }

  static const unsigned long long* warp_exchange(unsigned long long value) {
    BlockRunner& self = *running;
    Fibre& fibre = self.fibres_[self.turn_];
    // The first lane gives its next value before the last has read this one, hence two mailboxes.
    auto& mailbox = self.mailboxes_[++fibre.progress.exchanges % 2];
    mailbox[fibre.thread.index % warp_lanes] = value;
    const bool last = self.turn_ % warp_lanes == warp_lanes - 1;
    const int next = last ? self.turn_ + 1 - warp_lanes : self.turn_ + 1;
    self.pass_to(next, self.follows_in_warp());
    return mailbox.data();
  }

 private:
  void prepare(int turn) {
    Fibre& fibre = fibres_[turn];
    fibre.thread.index = launch_.reverse ? launch_.threads - 1 - turn : turn;
    Context& context = fibre.context;
    context.stack = stacks_.get() + turn * stack_bytes;
    context.stack_size = stack_bytes;
    getcontext(&context.state);
    context.state.uc_stack = {
        .ss_sp = stacks_.get() + turn * stack_bytes, .ss_flags = 0, .ss_size = stack_bytes};
    makecontext(&context.state, serve, 0);
    // Otherwise AddressSanitizer wipes what it knows of the whole stack at every switch.
    context.state.uc_stack = {};
#ifdef SHOAL_THREAD_SANITIZER
    context.sanitizer = __tsan_create_fiber(0);
#endif
  }

  // A fibre's whole life: its thread of one block after another.
  static void serve() {
    BlockRunner& self = *running;
#ifdef SHOAL_ADDRESS_SANITIZER
    const bool from_caller = self.turn_ == 0;
    __sanitizer_finish_switch_fiber(nullptr, from_caller ? &self.caller_.stack : nullptr,
                                    from_caller ? &self.caller_.stack_size : nullptr);
#endif
    for (;;) {
      self.entry_();
      self.fibres_[self.turn_].progress.finished = true;
      self.pass_to(self.turn_ + 1, self.follows_in_block());
    }
  }

  // A thread that stops must be where the thread before it stopped last.
  [[nodiscard]] bool follows_in_warp() const {
    return turn_ % warp_lanes == 0 || fibres_[turn_].progress == fibres_[turn_ - 1].progress;
  }

  // Warps may differ in their exchanges.
  [[nodiscard]] bool follows_in_block() const {
    if (turn_ == 0) return true;
    const Progress& own = fibres_[turn_].progress;
    const Progress& before = fibres_[turn_ - 1].progress;
    return own.barriers == before.barriers && own.finished == before.finished && follows_in_warp();
  }

  void pass_to(int next, bool in_step) {
    Context& from = fibres_[turn_].context;
    turn_ = next;
    in_step_ = in_step;
    jump(from, in_step && next < launch_.threads ? fibres_[next].context : caller_);
  }

  static void jump(Context& from, Context& to) {
#ifdef SHOAL_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&from.sanitizer, to.stack, to.stack_size);
#endif
#ifdef SHOAL_THREAD_SANITIZER
    __tsan_switch_to_fiber(to.sanitizer, 0);
#endif
    switch_stacks(from, to);
#ifdef SHOAL_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(from.sanitizer, nullptr, nullptr);
#endif
  }

  static inline thread_local BlockRunner* running = nullptr;

  HostLaunch launch_;
  const std::function<void()>& entry_;
  std::unique_ptr<char[]> stacks_;
  std::vector<unsigned char> shared_;
  std::vector<Fibre> fibres_;  // in the order that they run
  std::array<std::array<unsigned long long, warp_lanes>, 2> mailboxes_{};
  Context caller_;
  int turn_ = 0;
  bool in_step_ = true;
};

// A GPU's arithmetic does not depend on the caller's, where another library may have turned on flush-to-zero,
// another rounding or traps.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_{};
};

}  // namespace

const device::HostServices& host_services() {
  static constexpr device::HostServices services{BlockRunner::thread, BlockRunner::block_barrier,
                                                 BlockRunner::warp_exchange};
  return services;
}

void run_grid(const HostLaunch& launch, Grid grid, const std::function<void()>& entry) {
  const DefaultArithmetic arithmetic;
  BlockRunner runner(launch, entry);
  for (int slice = 0; slice < grid.slices; ++slice) {
    for (int block = 0; block < grid.blocks; ++block) {
      runner.run(launch.reverse ? grid.blocks - 1 - block : block, slice, grid);
    }
  }
}

}  // namespace shoal::detail
