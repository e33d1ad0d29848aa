// Runs a batch of calls on the workers, and ends those that take too long.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "apps/minimize/black_box/statement.hpp"
#include "search/budget.hpp"
#include "search/driver.hpp"

namespace swarmfit {

void serialize(auto& archive, Call& call) { archive(call.number, call.x); }
void serialize(auto& archive, Reply::Output& o) { archive(o.name, o.values, o.is_vector); }
void serialize(auto& archive, Reply& r) {
  archive(r.cost, r.outputs, r.number, r.seconds, r.end, r.message);
}

}  // namespace swarmfit

namespace swarmfit::black_box {

using Replies = std::vector<Reply>;

// Alone, it ends a batch with the first replies, so that they are recorded at once. The calls that
// still run are then in the next batch. Among ranks that could be another's, so there it waits.
class Runner final : public search::Runner<Call, Replies> {
 public:
  Runner(const Statement& stated, Caller caller, const search::Budget& budget, int ranks)
      : stated_(stated), caller_(std::move(caller)), budget_(budget), is_alone_(ranks == 1) {}

  [[nodiscard]] std::size_t batch_size(std::span<const Call> tasks) const override {
    return tasks.size();
  }
  void start(std::span<const Call> tasks) override;
  bool advance(double slice_ms) override;
  Replies* finish() override { return &replies_; }
  // Ends the calls that still run.
  void close();

  [[nodiscard]] double share_done() const override { return 0; }
  [[nodiscard]] std::span<const Call> tasks() const override { return {}; }
  std::vector<checkpoint::Flight> flights() override { return {}; }

 private:
  [[nodiscard]] std::size_t wanted_now() const;
  double note_starts(std::span<const Call> calls, double slice_ms);
  void end_late_calls();

  const Statement& stated_;
  Caller caller_;
  const search::Budget& budget_;
  bool is_alone_;
  std::span<const Call> waiting_;
  std::vector<Call> rest_;  // what `waiting_` refers to, once some of a batch have replied
  Replies replies_;
  std::map<std::int64_t, double> started_ms_;  // of the calls that run
  bool has_called_ = false;
};

}  // namespace swarmfit::black_box
