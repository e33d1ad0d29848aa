// What a solver saves to be resumed: the finished pieces of a batch, and the work in flight.
//
// Work in flight is a stack. Each loop that can last keeps its variables on it with a `Kept`, and
// offers a save wherever those variables say all there is to go on from.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace swarmfit::checkpoint {

class CheckpointStore {
 public:
  virtual ~CheckpointStore() = default;

  // What earlier runs left: their pieces in order, and the last one's work in flight, if any.
  virtual std::optional<std::string> next_piece() = 0;
  virtual std::string work_in_flight() = 0;

  // It becomes part of the next save.
  virtual void add_piece(std::string bytes) = 0;
  [[nodiscard]] virtual bool is_due(bool has_work_in_flight) const = 0;
  virtual void save(const std::function<std::string()>& work_in_flight) = 0;
};

class Checkpoint {
 public:
  // A layer of the stack. Its key tells whether a saved one is of the same work.
  struct Layer {
    std::string key;
    std::function<std::string()> save;
  };

  // The work inside one is not saved, and so is repeated after a resume.
  class Blind {
   public:
    explicit Blind(Checkpoint* checkpoint) : checkpoint_(checkpoint) {
      if (checkpoint_ != nullptr) checkpoint_->is_blind_ = true;
    }
    Blind(const Blind&) = delete;
    Blind& operator=(const Blind&) = delete;
    ~Blind() {
      if (checkpoint_ != nullptr) checkpoint_->is_blind_ = false;
    }

   private:
    Checkpoint* checkpoint_;
  };

  Checkpoint(CheckpointStore& store, const std::atomic<bool>* signal);

  // What the solver must heed in place of `signal`. Cutting work short spoils it, so this is raised
  // only by an offer, after a last save.
  [[nodiscard]] const std::atomic<bool>& interrupt() const { return interrupt_; }

  void offer();
  void save();

  std::optional<std::string> next_piece() { return store_.next_piece(); }
  void add_piece(std::string bytes);

  // For `Kept`. `push` returns what an earlier run saved of the layer.
  [[nodiscard]] bool is_blind() const { return is_blind_; }
  std::optional<std::string> push(Layer layer);
  void pop() { layers_.pop_back(); }

 private:
  CheckpointStore& store_;
  const std::atomic<bool>* signal_;
  std::atomic<bool> interrupt_ = false;
  bool is_blind_ = false;
  std::vector<Layer> layers_;
  std::deque<std::string> saved_;  // the key and the bytes of each layer not yet restored
};

}  // namespace swarmfit::checkpoint
