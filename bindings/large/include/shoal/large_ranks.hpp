// The processes that share a large matrix. <shoal/large_mpi.hpp> makes them from an MPI communicator.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

namespace shoal::large {

/// All the communication that the library needs. It is an interface so that the library links no MPI, and
/// serves whichever one the program was built with. Each call waits until it is done.
class Ranks {
 public:
  enum class Reduction { sum, largest };

  struct Communicator {
    int handle = 0;                   ///< As Fortran has it.
    std::string_view implementation;  ///< "openmpi" or "mpich", as in the names of ScaLAPACK's builds.
  };

  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// The lowest rank on this rank's machine.
  [[nodiscard]] virtual int machine() const = 0;
  /// Nothing without MPI, or once it is finalised.
  [[nodiscard]] virtual std::optional<Communicator> communicator() const = 0;

  virtual void send(std::span<const std::byte> bytes, int to) const = 0;
  virtual void receive(std::span<std::byte> bytes, int from) const = 0;
  virtual void broadcast(std::span<std::byte> bytes, int root) const = 0;
  virtual void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const = 0;
  /// In place, and for every rank.
  virtual void reduce(std::span<long double> values, Reduction reduction) const = 0;
};

/// This process alone, with no MPI.
std::shared_ptr<const Ranks> one_process();

/// Runs a step that does not communicate. If it throws on any rank, every rank throws the same shoal::Error,
/// so that none goes on to wait for another.
void together(const Ranks& ranks, const std::function<void()>& step);

}  // namespace shoal::large
