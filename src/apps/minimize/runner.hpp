// Runs a batch of searches for a minimum. First their opening swarms fly side by side on the back
// end. Then each thread takes a search at a time, and threads that find none left help the others.
#pragma once

#include <span>
#include <vector>

#include "apps/minimize/tracer.hpp"
#include "search/swarm_batch.hpp"

namespace swarmfit::minimization {

// How many opening swarms the back end should have room for.
std::size_t swarms_at_once(const Setup& setup);

class Runner final : public search::Runner<Search, Searches> {
 public:
  Runner(const Setup& setup, search::SwarmBatch& swarms, Tracer& tracer, int ranks)
      : setup_(setup), swarms_(swarms), tracer_(tracer), ranks_(ranks) {}

  [[nodiscard]] std::size_t batch_size(std::span<const Search> tasks) const override;
  void start(std::span<const Search> tasks) override;
  bool advance(double slice_ms) override;
  Searches* finish() override;

  [[nodiscard]] double share_done() const override {
    return setup_.is_plain() ? swarms_.share_done() : 0;
  }
  [[nodiscard]] std::span<const Search> tasks() const override { return searches_; }
  std::vector<checkpoint::Flight> flights() override { return swarms_.flights(); }

  // Adds the time on the host.
  void add_to(Timing& timing) const;

 private:
  double& host_ms(const Search& search) { return search.is_polishing() ? polish_ms_ : method_ms_; }
  bool can_step(Search& search) const;
  void take_off();
  void look_at_swarms();
  void land();
  void step_first(Search& search);
  void trace(const Search& search, bool has_iterated);
  void step_on_threads(std::span<Search* const> searches, double slice_ms);

  const Setup& setup_;
  search::SwarmBatch& swarms_;
  Tracer& tracer_;
  int ranks_;

  Searches searches_;
  std::vector<Search*> flying_;
  bool has_taken_off_ = false;
  int flown_ = 0;  // iterations of the first of them, as far as they are traced
  double method_ms_ = 0;
  double polish_ms_ = 0;
};

}  // namespace swarmfit::minimization
