// A checkpoint as a solver sees it: finished pieces in order, and then one snapshot of open work.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "checkpoint/records.hpp"
#include "checkpoint/version1.hpp"

namespace swarmfit::checkpoint {

// Where the records are kept, as bytes.
class CheckpointStore {
 public:
  using Conversion = std::function<std::string(std::string)>;

  virtual ~CheckpointStore() = default;

  // If the records are of version 1, it replaces each by its conversion.
  virtual void upgrade(const Conversion& of_piece, const Conversion& of_snapshot) = 0;

  // What earlier runs left: their pieces in order, and the last one's snapshot, which may be empty.
  virtual std::optional<std::string> next_piece() = 0;
  virtual std::string snapshot() = 0;

  // It becomes part of the next save.
  virtual void add_piece(std::string bytes) = 0;
  [[nodiscard]] virtual bool is_due(bool has_snapshot) const = 0;
  virtual void save(const std::function<std::string()>& take_snapshot) = 0;
};

class Checkpoint {
 public:
  // Empty between pieces, and during work that a resumed run repeats.
  using TakeSnapshot = std::function<Snapshot()>;

  Checkpoint(CheckpointStore& store, const std::atomic<bool>* signal)
      : store_(store), signal_(signal) {}

  // A kind of job that existed in version 1 calls this before anything else.
  void import_version1(const Version1Job& job);

  // The solver heeds this in place of `signal`. Work that is cut short cannot be resumed, so only
  // `offer` raises it, after a last save.
  [[nodiscard]] const std::atomic<bool>& interrupt() const { return interrupt_; }

  std::optional<Piece> next_piece();
  // The earlier run's snapshot. Nothing is saved until the solver has taken and reset it.
  std::optional<Snapshot>& resumed();

  void add_piece(const Piece& piece);
  // Saves if that is due.
  void offer(const TakeSnapshot& take = {});
  void save(const TakeSnapshot& take = {});

 private:
  CheckpointStore& store_;
  const std::atomic<bool>* signal_;
  std::atomic<bool> interrupt_ = false;
  bool has_read_snapshot_ = false;
  std::optional<Snapshot> resumed_;
};

}  // namespace swarmfit::checkpoint
