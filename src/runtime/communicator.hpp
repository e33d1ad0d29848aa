// The processes that share a job. Rank 0 leads: it makes every decision, and hands the others
// tasks whose results depend on nothing but the task.
#pragma once

#include <atomic>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace swarmfit::runtime {

// Several threads may use it, if no two talk to the same rank.
class Communicator {
 public:
  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  virtual void send(int to, std::string_view bytes) = 0;
  // Nothing if an interrupt or a request to stop came first.
  virtual std::optional<std::string> receive(int from, const std::stop_token& stop) = 0;
  std::optional<std::string> receive(int from) { return receive(from, {}); }
  // Whether `receive` would not have to wait.
  virtual bool has_message(int from) = 0;

  // For every rank, once the job is done. One that leaves without it ends the others.
  virtual void finalize() = 0;
};

// The entry of the module in runtime/mpi.
using JoinRanks = Communicator* (*)(const std::atomic<bool>* interrupt);

}  // namespace swarmfit::runtime
