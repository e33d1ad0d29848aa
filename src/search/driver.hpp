// The one driver, for poses, fits and minima alike. A restart policy plans a round of independent
// tasks. The driver deals them out in batches, to its own runner and to other ranks, and hands the
// results back to the policy in the order of the tasks. A task's result depends only on the task,
// so the threads, the ranks and any resumes change nothing but the time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "runtime/context.hpp"
#include "runtime/workers.hpp"

namespace swarmfit::search {

// Decides which searches a chunk of problems gets, and keeps their best points and their counts.
template <class Task, class Results>
class RestartPolicy {
 public:
  virtual ~RestartPolicy() = default;

  // Leaves the round empty when the work is done. After a resume it lists the rest of the round
  // that was open, so the driver itself has nothing to save.
  virtual void plan_round(std::vector<Task>& round) = 0;
  // Returns false if the rest of the round is no longer wanted.
  virtual bool record(std::span<const Task> tasks, Results& results) = 0;

  [[nodiscard]] virtual double share_done(double share_of_round) = 0;
  // `running` has the tasks of this process as they now stand.
  virtual checkpoint::Snapshot snapshot(std::span<const Task> running) = 0;
};

// Runs a batch of tasks side by side, on threads or on a GPU, one slice of time after another.
template <class Task, class Results>
class Runner {
 public:
  virtual ~Runner() = default;

  // How many of these, from the first, it takes as one batch.
  [[nodiscard]] virtual std::size_t batch_size(std::span<const Task> tasks) const = 0;
  virtual void start(std::span<const Task> tasks) = 0;
  // Returns false once the batch is finished or out of time.
  virtual bool advance(double slice_ms) = 0;
  // It also ends a batch that is interrupted. Null if that leaves nothing to keep.
  virtual Results* finish() = 0;

  [[nodiscard]] virtual double share_done() const = 0;
  [[nodiscard]] virtual std::span<const Task> tasks() const = 0;
  virtual std::vector<checkpoint::Flight> flights() = 0;
};

// Display watchdogs end long kernels, and an interrupt has to wait for the end of a slice.
inline constexpr double kSliceMs = 100;
// Another rank that has finished its batch waits for the end of a slice too.
inline constexpr double kSliceMsAmongRanks = 2;

// The results of one batch as bytes, with the number of its tasks.
using PackedResults = std::pair<std::size_t, std::string>;

template <class Task, class Results>
class Driver {
 public:
  // Work that is not saved is repeated after a resume.
  Driver(RestartPolicy<Task, Results>& policy, Runner<Task, Results>& runner,
         const runtime::Context& context, bool is_saved = true)
      : policy_(policy),
        runner_(runner),
        context_(context),
        is_saved_(is_saved),
        batches_(context.ranks()) {}

  void run() {
    while (step()) {
    }
  }

  // Does one slice of work. Returns false when the policy is done, or after an interrupt.
  bool step() {
    if (own().empty() && dealt_ == wanted_ && wait_for_ranks() && !begin_round()) return false;
    if (own().empty() && dealt_ < wanted_) runner_.start(own() = deal());
    serve_ranks();
    const double slice_ms = context_.ranks() == 1 ? kSliceMs : kSliceMsAmongRanks;
    if (!own().empty() && !runner_.advance(slice_ms)) finish_own_batch();
    report_and_save();
    if (!context_.observer.is_interrupted()) return true;
    if (!own().empty()) finish_own_batch();
    // No result has to repeat now, so the batches that other ranks still hold are passed over.
    while (!early_.empty()) record_early(early_.begin());
    return false;
  }

 private:
  using Batch = std::span<const Task>;
  using Early = std::map<std::size_t, PackedResults>;

  Batch& own() { return batches_[0]; }
  [[nodiscard]] std::size_t place_of(Batch batch) const { return batch.data() - round_.data(); }

  bool begin_round() {
    round_.clear();
    policy_.plan_round(round_);
    dealt_ = recorded_ = 0;
    wanted_ = round_.size();
    return wanted_ > 0;
  }

  Batch deal() {
    const std::size_t fair_share = (round_.size() - 1) / batches_.size() + 1;
    const Batch rest = Batch(round_).subspan(dealt_, std::min(wanted_ - dealt_, fair_share));
    const Batch batch = rest.first(runner_.batch_size(rest));
    dealt_ += batch.size();
    return batch;
  }

  void serve_ranks() {
    for (int rank = 1; rank < context_.ranks(); ++rank) {
      Batch& batch = batches_[rank];
      if (!batch.empty() && context_.communicator->has_message(rank)) receive(rank);
      if (!batch.empty() || dealt_ == wanted_) continue;
      batch = deal();
      context_.communicator->send(rank, to_bytes(std::vector(batch.begin(), batch.end())));
    }
  }

  // Returns false if an interrupt ended the wait.
  bool wait_for_ranks() {
    for (int rank = 1; rank < context_.ranks(); ++rank) {
      if (!batches_[rank].empty() && !receive(rank)) return false;
    }
    return true;
  }

  bool receive(int rank) {
    std::optional<std::string> bytes = context_.communicator->receive(rank);
    if (!bytes) return false;
    std::vector<PackedResults> parts;
    from_bytes(*std::move(bytes), parts);
    std::size_t place = place_of(std::exchange(batches_[rank], {}));
    for (PackedResults& part : parts) place += (early_[place] = std::move(part)).first;
    record_what_is_due();
    return true;
  }

  void finish_own_batch() {
    const Batch batch = std::exchange(own(), {});
    Results* results = runner_.finish();
    if (results == nullptr) return;
    if (place_of(batch) == recorded_) {
      record(batch, *results);
    } else {
      early_[place_of(batch)] = {batch.size(), to_bytes(*results)};
    }
    record_what_is_due();
  }

  void record_what_is_due() {
    while (early_.contains(recorded_)) record_early(early_.begin());
  }

  void record_early(Early::iterator entry) {
    Results results;
    from_bytes(std::move(entry->second.second), results);
    record(Batch(round_).subspan(entry->first, entry->second.first), results);
    early_.erase(entry);
  }

  void record(Batch batch, Results& results) {
    if (!policy_.record(batch, results)) wanted_ = dealt_;
    recorded_ += batch.size();
  }

  void report_and_save() {
    if (context_.observer.progress) {
      const double running = static_cast<double>(own().size()) * runner_.share_done();
      const double tasks = static_cast<double>(recorded_) + running;
      context_.observer.progress(policy_.share_done(tasks / static_cast<double>(round_.size())));
    }
    const checkpoint::Checkpoint::TakeSnapshot take = [this] {
      checkpoint::Snapshot snapshot = policy_.snapshot(own().empty() ? Batch() : runner_.tasks());
      snapshot.flights = runner_.flights();
      return snapshot;
    };
    context_.offer_save(is_saved_ ? take : nullptr);
  }

  RestartPolicy<Task, Results>& policy_;
  Runner<Task, Results>& runner_;
  const runtime::Context& context_;
  bool is_saved_;

  std::vector<Task> round_;
  // These count tasks from the start of the round.
  std::size_t recorded_ = 0;
  std::size_t dealt_ = 0;
  std::size_t wanted_ = 0;
  std::vector<Batch> batches_;  // what each rank is working on
  Early early_;                 // results that wait for earlier ones, by their place in the round
};

// The part of the other ranks. Their batches may be smaller than those of rank 0.
template <class Task, class Results>
void serve_tasks(Runner<Task, Results>& runner, runtime::Communicator& communicator) {
  runtime::serve<std::vector<Task>>(communicator, [&](std::span<const Task> tasks) {
    std::vector<PackedResults> parts;
    for (; !tasks.empty(); tasks = tasks.subspan(parts.back().first)) {
      const std::size_t count = runner.batch_size(tasks);
      runner.start(tasks.first(count));
      while (runner.advance(kSliceMs)) {
      }
      parts.emplace_back(count, to_bytes(*runner.finish()));
    }
    return parts;
  });
}

}  // namespace swarmfit::search
