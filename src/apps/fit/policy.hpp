// The restart policy for a chunk of curves. A curve's searches go on until enough of them agree on
// its best cost.
//
// In a sum of many terms, a fresh search seldom places them all. There most later searches *hop*:
// they hold all but one or two terms where the best fit has them, and place those anew.
#pragma once

#include <cstddef>
#include <span>

#include "apps/fit/demands.hpp"
#include "apps/fit/rover.hpp"
#include "problem/doubt.hpp"
#include "search/batch_policy.hpp"

namespace swarmfit::fit {

// How the runner packs a curve's row, and how long it polishes.
search::SwarmWork swarm_work(const Setup& setup, const OpenCurves& curves);

// A row's best record is followed by its rover, if it has one, and the origin of its hops. Its cost
// is that of `Setup::as_squares`.
class Policy : public search::BatchPolicy {
 public:
  Policy(const Setup& setup, const OpenCurves& curves, search::SwarmRunner& runner,
         const runtime::Context& context, const Demands& demands);

  // What `restarts` and `stop.evaluations` allow for one curve.
  static int most_searches(const Setup& setup);

  // Whether other curves of its batch have a signal, and this one shows none.
  [[nodiscard]] bool is_noise(std::size_t row) const {
    const Fit fit = fit_of(row);
    return demands_.if_noise > 0 && fit.may_be_noise() &&
           (!demands_.stands_out(fit) || demands_.expects_noise(setup_, fit.summary));
  }
  // After `solve`. It knows nothing of overflow.
  [[nodiscard]] Doubt doubt(std::size_t row) const;

 protected:
  [[nodiscard]] search::SwarmTask search_of(std::size_t curve, int number) const;
  // Makes a back end's record one that can be compared. Returns the evaluations that it took.
  [[nodiscard]] int finish(std::size_t curve, std::span<double> record) const;

 private:
  // With fewer in agreement, the result is in doubt.
  static constexpr int kLeastAgreement = 3;
  // Differential equations get their searches in rounds of this many, and the first are all fresh.
  static constexpr int kRoundOfEquations = 32;

  int more_searches(std::size_t row) override;
  [[nodiscard]] search::SwarmTask task(std::size_t row, int number) const override;
  void keep(std::size_t row, const Progress<double>& swarm,
            std::span<const double> polished) override;

  [[nodiscard]] int wanted_searches(std::size_t row) const;
  [[nodiscard]] int wanted_alone(std::size_t row) const;
  [[nodiscard]] int wanted_of_equations(std::size_t row) const;
  void aim_at_equations(std::size_t row, search::SwarmTask& task) const;
  [[nodiscard]] int wanted_in_batch(std::size_t row) const;
  [[nodiscard]] int wanted_of_noise(std::size_t row) const;
  [[nodiscard]] bool has_reached_target(std::size_t row) const;
  [[nodiscard]] bool is_hop(int number) const;
  [[nodiscard]] int hops_of_each_term(std::size_t row) const;
  [[nodiscard]] int usual_hops(bool is_typical) const;
  [[nodiscard]] Fit fit_of(std::size_t row) const {
    return {setup_, best(row), curves_.summary(first() + row)};
  }

  template <class Number>
  [[nodiscard]] Rover<Number> rover_in(std::span<Number> record) const {
    return Rover(record.subspan(plan().problem.record_size(), rover_size(setup_)));
  }
  static int rover_size(const Setup& setup) {
    const bool has_rover = setup.model.equations() && setup.layout.held > 0;
    return has_rover ? Rover<double>::size(setup.layout.held) : 0;
  }
  [[nodiscard]] bool starts_at_rover(std::size_t row, int number) const;
  void tell_rover(std::size_t row, std::span<const double> record, bool agrees, double noise);

  const Setup& setup_;
  const OpenCurves& curves_;
  Demands demands_;
  int most_;
  int first_searches_;
};

}  // namespace swarmfit::fit
