// A landscape as a swarm on the host sees it: in a frame, within an allowance, keeping the best.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "apps/minimize/frame.hpp"
#include "apps/minimize/landscape.hpp"
#include "apps/minimize/meter.hpp"

namespace swarmfit::minimization {

// A point and what a swarm ranks it by.
struct Found {
  std::vector<double> x;
  double rank = infinity<double>();

  void serialize(auto& archive) { archive(x, rank); }
};

struct Allowance {
  std::int64_t last_evaluation = 0;  // on the meter
  std::int64_t iterations = 0;
  bool is_polish = false;  // whose iterations are not counted
};

class Probe {
 public:
  Probe(const Landscape& landscape, const Plan& plan, Meter& meter, bool by_magnitude,
        double looseness, Allowance allowance);

  [[nodiscard]] const Frame& frame() const { return frame_; }
  [[nodiscard]] const Found& best() const { return best_; }
  // Why it has refused to go on, or `running`.
  [[nodiscard]] Stop stop() const { return stop_; }

  // Ranks places that follow each other, with infinity for NaN. Returns false, having ranked none,
  // if the search must end.
  bool rank(std::span<const double> places, std::span<double> ranks);
  void finish_iteration();

  [[nodiscard]] const search::Observer& observer() const { return meter_.observer(); }
  void serialize(auto& archive) {
    archive(allowance_.last_evaluation, allowance_.iterations, best_, stop_);
  }

 private:
  [[nodiscard]] Stop reason_to_refuse(std::int64_t count) const;

  const Landscape& landscape_;
  const Plan& plan_;
  Meter& meter_;
  Frame frame_;
  double looseness_;
  Allowance allowance_;
  double point_work_;
  std::vector<double> points_;
  Found best_;
  Stop stop_ = Stop::running;
};

}  // namespace swarmfit::minimization
