// A communicator on Open MPI. It is a module of its own, which the program loads only under mpirun.
#include "runtime/communicator.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <type_traits>

#include "base/stopwatch.hpp"

namespace swarmfit::runtime {
namespace {

// MPI's default for an error is to end all ranks with a message, so no call is checked here.
class MpiCommunicator final : public Communicator {
 public:
  explicit MpiCommunicator(const std::atomic<bool>* interrupt) : interrupt_(interrupt) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void send(int to, std::string_view bytes) override {
    if (bytes.size() > std::numeric_limits<int>::max()) {
      throw std::length_error("a message between ranks is over the limit of 2 GiB");
    }
    const std::scoped_lock lock(mutex_);
    MPI_Send(bytes.begin(), static_cast<int>(bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD);
  }

  // A blocking call would take a whole core, and overhear an interrupt.
  std::optional<std::string> receive(int from, const std::stop_token& stop) override {
    const Stopwatch watch;
    while (!has_message(from)) {
      if (*interrupt_ || stop.stop_requested()) return std::nullopt;
      const double nap_ms = std::min(watch.milliseconds() / 20, 0.5);
      if (nap_ms > 0.01) {
        std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(nap_ms));
      }
    }
    const std::scoped_lock lock(mutex_);
    MPI_Status status;
    MPI_Probe(from, 0, MPI_COMM_WORLD, &status);
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    std::string bytes(count, '\0');
    MPI_Recv(bytes.data(), count, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return bytes;
  }

  bool has_message(int from) override {
    const std::scoped_lock lock(mutex_);
    int has_come = 0;
    MPI_Iprobe(from, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    return has_come != 0;
  }

  void finalize() override { MPI_Finalize(); }

 private:
  const std::atomic<bool>* interrupt_;
  std::mutex mutex_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace

extern "C" __attribute__((visibility("default"))) Communicator* swarmfit_join_ranks(
    const std::atomic<bool>* interrupt) {
  static_assert(std::is_same_v<decltype(&swarmfit_join_ranks), JoinRanks>);
  return new MpiCommunicator(interrupt);
}

}  // namespace swarmfit::runtime
