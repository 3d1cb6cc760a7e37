// Spreads shoal::large over an MPI communicator. All of it is inline, so it is built with the program's MPI.
#pragma once

#include <mpi.h>

#include <array>
#include <memory>
#include <string>

#include <shoal/error.hpp>
#include <shoal/large.hpp>

namespace shoal::large {

class MpiRanks final : public Ranks {
 public:
  /// Collective. Works on a duplicate, so the program's own messages are left alone.
  explicit MpiRanks(MPI_Comm communicator) {
    if (!running() || communicator == MPI_COMM_NULL) {
      throw Error(Error::Kind::invalid_argument,
                  "a grid needs a communicator that is not null, between MPI_Init and MPI_Finalize");
    }
    check(MPI_Comm_dup(communicator, &communicator_));
    check(MPI_Comm_rank(communicator_, &rank_));
    check(MPI_Comm_size(communicator_, &size_));
    MPI_Comm machine = MPI_COMM_NULL;
    check(MPI_Comm_split_type(communicator_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    check(MPI_Allreduce(&rank_, &machine_, 1, MPI_INT, MPI_MIN, machine));
    check(MPI_Comm_free(&machine));
  }
  ~MpiRanks() override {
    if (running()) MPI_Comm_free(&communicator_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int machine() const override { return machine_; }
  [[nodiscard]] std::optional<Communicator> communicator() const override {
    if (!running()) return std::nullopt;
#ifdef OPEN_MPI
    return Communicator{MPI_Comm_c2f(communicator_), "openmpi"};
#else
    return Communicator{MPI_Comm_c2f(communicator_), "mpich"};
#endif
  }

  // Synchronous, or a slow receiver's MPI could come to hold the whole matrix.
  void send(std::span<const std::byte> bytes, int to) const override {
    check(MPI_Ssend(bytes.data(), count(bytes.size()), MPI_BYTE, to, 0, communicator_));
  }
  void receive(std::span<std::byte> bytes, int from) const override {
    check(MPI_Recv(bytes.data(), count(bytes.size()), MPI_BYTE, from, 0, communicator_, MPI_STATUS_IGNORE));
  }
  void broadcast(std::span<std::byte> bytes, int root) const override {
    check(MPI_Bcast(bytes.data(), count(bytes.size()), MPI_BYTE, root, communicator_));
  }
  void all_gather(std::span<const std::byte> own, std::span<std::byte> all) const override {
    const int each = count(own.size());
    check(MPI_Allgather(own.data(), each, MPI_BYTE, all.data(), each, MPI_BYTE, communicator_));
  }
  void reduce(std::span<long double> values, Reduction reduction) const override {
    check(MPI_Allreduce(MPI_IN_PLACE, values.data(), count(values.size()), MPI_LONG_DOUBLE,
                        reduction == Reduction::sum ? MPI_SUM : MPI_MAX, communicator_));
  }

 private:
  static bool running() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
  }

  static int count(std::size_t size) {
    if (size > INT32_MAX)
      throw Error(Error::Kind::invalid_argument, "a message is past MPI's 2^31 - 1 items");
    return static_cast<int>(size);
  }

  static void check(int status) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw Error(Error::Kind::device, std::string("MPI failed: ") + text.data());
  }

  MPI_Comm communicator_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  int machine_ = 0;
};

/// The ranks of a communicator, for a Grid.
inline std::shared_ptr<const Ranks> ranks_of(MPI_Comm communicator) {
  return std::make_shared<MpiRanks>(communicator);
}

}  // namespace shoal::large
