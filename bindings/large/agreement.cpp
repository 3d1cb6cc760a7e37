#include "agreement.hpp"

#include <algorithm>
#include <new>
#include <system_error>

#include "refuse.hpp"

namespace shoal::large {
namespace {

class OneProcess final : public Ranks {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  [[nodiscard]] int machine() const override { return 0; }
  [[nodiscard]] std::optional<Communicator> communicator() const override { return std::nullopt; }

  void send(std::span<const std::byte> /*bytes*/, int to) const override {
    refuse("there is no rank {}", to);
  }
  void receive(std::span<std::byte> /*bytes*/, int from) const override {
    refuse("there is no rank {}", from);
  }
  void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) const override {}
  void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const override {
    std::copy(own.begin(), own.end(), all.begin());
  }
  void reduce(std::span<long double> /*values*/, Reduction /*reduction*/) const override {}
};

std::optional<Error> error_of(const std::function<void()>& step) try {
  step();
  return std::nullopt;
} catch (const Error& error) {
  return error;
} catch (const std::bad_alloc&) {
  return Error(Error::Kind::out_of_memory, "out of host memory");
} catch (const std::system_error& error) {
  return Error(Error::Kind::device, error.what());
} catch (const std::exception& error) {
  return Error(Error::Kind::invalid_argument, error.what());
} catch (...) {
  return Error(Error::Kind::invalid_argument, "a function threw what is not a std::exception");
}

}  // namespace

std::shared_ptr<const Ranks> one_process() { return std::make_shared<OneProcess>(); }

void together(const Ranks& ranks, const std::function<void()>& step) {
  const std::optional<Error> own = error_of(step);
  std::string message = own ? own->what() : "";
  const std::vector<Index> all =
      from_all(ranks, {own ? static_cast<Index>(own->kind()) : -1, std::ssize(message)});
  int first = 0;
  int failed = 0;
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (all[2 * rank] >= 0 && failed++ == 0) first = rank;
  }
  if (failed == 0) return;
  message.resize(all[2 * first + 1]);
  ranks.broadcast(std::as_writable_bytes(std::span(message)), first);
  throw Error(static_cast<Error::Kind>(all[2 * first]),
              failed == ranks.size() ? message : fmt::format("rank {}: {}", first, message));
}

std::vector<Index> from_all(const Ranks& ranks, const std::vector<Index>& own) {
  std::vector<Index> all(own.size() * ranks.size());
  ranks.all_gather(std::as_bytes(std::span(own)), std::as_writable_bytes(std::span(all)));
  return all;
}

void check_same(const Ranks& ranks, std::string_view what, const std::vector<Index>& own) {
  const std::vector<Index> all = from_all(ranks, own);
  for (std::size_t i = own.size(); i < all.size(); ++i) {
    if (all[i] != all[i % own.size()])
      refuse("ranks 0 and {} differ in {}, which must be the same on all", i / own.size(), what);
  }
}

Index first_fault(const Ranks& ranks, Index own) {
  Index first = 0;
  for (const Index fault : from_all(ranks, {own})) {
    if (fault > 0 && (first == 0 || fault < first)) first = fault;
  }
  return first;
}

void merge(const Ranks& ranks, std::vector<Value>& values) {
  if (ranks.size() == 1) return;
  auto* const parts = reinterpret_cast<double*>(values.data());
  std::vector<long double> sums(parts, parts + 2 * values.size());
  ranks.reduce(sums, Ranks::Reduction::sum);
  std::copy(sums.begin(), sums.end(), parts);
}

void HeldFault::attempt(const std::function<void()>& step) try {
  if (!fault_) step();
} catch (...) {
  fault_ = std::current_exception();
}

void HeldFault::raise_together(const Ranks& ranks) const {
  together(ranks, [this] {
    if (fault_) std::rethrow_exception(fault_);
  });
}

}  // namespace shoal::large
