#include "interruption.hpp"

#include <atomic>
#include <stdexcept>

namespace shoal::command {
namespace {

std::atomic<int> waiting_signal = 0;

void remember(int signal) { waiting_signal = signal; }

}  // namespace

DeferredInterruption::DeferredInterruption() {
  for (const int signal : {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU, SIGXFSZ}) {
    const Handler previous = std::signal(signal, remember);
    // Such as SIGHUP under nohup.
    if (previous == SIG_IGN) std::signal(signal, SIG_IGN);
    previous_.emplace_back(signal, previous);
  }
}

DeferredInterruption::~DeferredInterruption() {
  for (const auto& [signal, handler] : previous_) std::signal(signal, handler);
  if (const int signal = waiting_signal.exchange(0); signal != 0) std::raise(signal);
}

void DeferredInterruption::check() {
  if (waiting_signal != 0) throw std::runtime_error("interrupted");
}

}  // namespace shoal::command
