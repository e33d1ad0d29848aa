// Takes the particles of one team down to local minima, an evaluation at a time. It decides when a
// descent is over, and runs the series of descents that the augmented Lagrangian needs (Hestenes,
// 1969; Powell, 1969). Each particle has its own penalty and multipliers.
//
// Besides what descent.hpp asks of a team:
//
//   team.form(), team.axis(d)    the sizes, and the box
//   team.point, row, results     the program's memory; team.evaluate() runs it
//   team.share(count, f)         calls f(i) for this thread's share of them, which for the
//                                coordinates is the share that it holds
//   team.each_positive(x, f)     calls f(lane) where x is above 0
//   team.is_writer()             true for one of the threads that share a particle
#pragma once

#include "portable/methods/descent.hpp"

namespace swarmfit::inline methods {

template <class Team>
class LocalSearch {
  using T = typename Team::Number;
  using Real = RealOf<T>;

 public:
  // A search ends once its steps promise less than `resolution` times its cost, plus `noise`, or
  // after `longest` evaluations. No lane is in use until it begins, resumes or wakes.
  SWARMFIT_MATH LocalSearch(Team& team, Real resolution, int longest, Real noise = 0)
      : team_(team),
        descent_(team),
        resolution_(resolution),
        noise_(noise),
        longest_(Real(longest)) {
    in_use_ = calm_ = steps_ = gap_ = last_gap_ = rival_ = Real(0);
    penalty_ = kFirstPenalty;
    team_.share(team_.form().constraints, [&](int i) { multiplier(i) = Real(0); });
  }

  // Starts at the point whose unit coordinates `start(d)` gives. It gives up once it is unlikely to
  // get below `rival`.
  template <class Start>
  SWARMFIT_MATH void begin(int lane, Real rival, const Start& start) {
    // By way of memory, because a GPU would need a copy of `start` for each register.
    team_.share(team_.form().dimensions, [&](int d) { lane_of(team_.point[d], lane) = start(d); });
    team_.each(
        [&](int slot, int d) { lane_of(descent_.x[slot], lane) = lane_of(team_.point[d], lane); });
    team_.share(team_.form().constraints, [&](int i) { lane_of(multiplier(i), lane) = 0; });
    go_on(lane, rival, {0, kFirstLength, kFirstPenalty, infinity<double>()});
  }

  // Goes on without the descent's history, which would be most of the state. `vectors` has the
  // point and then the multipliers. With negative steps, the search is over at once.
  SWARMFIT_MATH void resume(int lane, Real rival, const PausedDescent& paused,
                            const double* vectors) {
    const MeritForm form = team_.form();
    team_.each([&](int slot, int d) { lane_of(descent_.x[slot], lane) = Real(vectors[d]); });
    team_.share(form.constraints,
                [&](int i) { lane_of(multiplier(i), lane) = Real(vectors[form.dimensions + i]); });
    go_on(lane, rival, paused);
  }

  SWARMFIT_MATH PausedDescent pause(int lane, double* vectors) {
    const MeritForm form = team_.form();
    write_point(lane, vectors);
    team_.share(form.constraints,
                [&](int i) { vectors[form.dimensions + i] = lane_of(multiplier(i), lane); });
    return {steps(lane), lane_of(descent_.length, lane), lane_of(penalty_, lane),
            lane_of(last_gap_, lane)};
  }

  // A lane that wakes has a search that is over. One that rests is no longer in use.
  SWARMFIT_MATH void wake(int lane) { go_on(lane, infinity<Real>(), {}); }
  SWARMFIT_MATH void rest(int lane) { lane_of(in_use_, lane) = 0; }
  // For this lane's searches from now on.
  SWARMFIT_MATH void set_longest(int lane, int longest) { lane_of(longest_, lane) = Real(longest); }

  // Calls `f(lane)` for each search that is over. It should begin another there. Where `excess` is
  // above 0, the constraints are not yet met closely enough, however small the gap is.
  template <class F>
  SWARMFIT_MATH void each_ended(const F& f, T excess = Real(0)) {
    const T over = greater(calm_ - kCalmSteps, steps_ - longest_) + Real(1);
    team_.each_positive(in_use_ * over, [&](int lane) {
      if (team_.form().constraints == 0 || !update_multipliers(lane, lane_of(excess, lane) > 0))
        f(lane);
    });
  }

  // Calls `f(lane)` for each lane that is in use.
  template <class F>
  SWARMFIT_MATH void each_in_use(const F& f) {
    team_.each_positive(in_use_, f);
  }

  // One evaluation in every lane. Returns where the search has moved to that point.
  SWARMFIT_MATH auto step() {
    const MeritForm form = team_.form();
    team_.each([&](int slot, int d) {
      const UnitAxis<Real> axis = team_.axis(d);
      const T x = axis.lower + (axis.upper - axis.lower) * descent_.ask(slot);
      team_.point[d] = lesser(x, T(axis.upper));
    });
    if (form.constraints > 0 && team_.is_writer()) team_.row[MeritForm::kPenalty] = penalty_;
    team_.evaluate();
    // The product turns minus infinity, which is no minimum either, into NaN.
    const T merit = team_.results[form.merit()];
    const auto is_taken = descent_.tell(team_, merit + Real(0) * merit, [&](int d) {
      const UnitAxis<Real> axis = team_.axis(d);
      return team_.results[d] * (axis.upper - axis.lower);
    });
    if (form.constraints > 0) gap_ = select(is_taken, team_.results[form.gap()], gap_);

    const T cost = descent_.cost;
    const T least = greater(greater(kShareOfLag * (cost - rival_), kShareOfGap * gap_),
                            resolution_ * magnitude(cost) + noise_);
    calm_ = select(least < descent_.promise, T(Real(0)), calm_ + Real(1));
    steps_ = steps_ + Real(1);
    return is_taken;
  }

  // Until the gap has closed, the merit is below the true cost. The weight makes up for that.
  [[nodiscard]] SWARMFIT_MATH Real cost(int lane) {
    constexpr Real kGapWeight = 100;
    return lane_of(descent_.cost, lane) + kGapWeight * lane_of(gap_, lane);
  }
  [[nodiscard]] SWARMFIT_MATH Real merit(int lane) { return lane_of(descent_.cost, lane); }
  [[nodiscard]] SWARMFIT_MATH int steps(int lane) { return int(lane_of(steps_, lane)); }
  SWARMFIT_MATH void write_point(int lane, double* unit) {
    team_.each([&](int slot, int d) { unit[d] = lane_of(descent_.x[slot], lane); });
  }

 private:
  static constexpr Real kFirstLength = 0.02F;
  // A descent is over after so many steps in a row that promise little: beside its lag behind the
  // rival, or beside what the next multipliers will change.
  static constexpr Real kCalmSteps = 2;
  static constexpr Real kShareOfLag = 0.003F;
  static constexpr Real kShareOfGap = 0.001F;
  // A soft penalty at first lets a point squeeze past constraints. It grows whenever a descent
  // fails to cut the gap to a tenth.
  static constexpr Real kFirstPenalty = 10;
  static constexpr Real kPenaltyGrowth = 4;
  static constexpr Real kMostPenalty = 1e9F;
  // The scales of a table are those of its usual rows, and another row may be far from them.
  static constexpr Real kMostInsistentPenalty = 1e17F;
  static constexpr Real kWantedProgress = 10;

  SWARMFIT_MATH T& multiplier(int i) { return team_.row[team_.form().multipliers() + i]; }

  SWARMFIT_MATH void go_on(int lane, Real rival, const PausedDescent& from) {
    lane_of(in_use_, lane) = 1;
    lane_of(rival_, lane) = rival;
    lane_of(steps_, lane) = Real(from.steps);
    lane_of(calm_, lane) = from.steps < 0 ? kCalmSteps : 0;
    lane_of(penalty_, lane) = Real(from.penalty);
    lane_of(gap_, lane) = 0;
    lane_of(last_gap_, lane) = Real(from.last_gap);
    descent_.restart(lane, Real(from.length));
  }

  // Returns false if the search is over. The merit rises with each update, so one that is above the
  // rival has already lost.
  SWARMFIT_MATH bool update_multipliers(int lane, bool insists) {
    const MeritForm form = team_.form();
    const Real merit = lane_of(descent_.cost, lane);
    const Real gap = lane_of(gap_, lane);
    Real& penalty = lane_of(penalty_, lane);
    const bool is_closed = gap <= resolution_ * magnitude(merit);
    if ((is_closed && !insists) || !(merit < lane_of(rival_, lane)) ||
        penalty > (insists ? kMostInsistentPenalty : kMostPenalty) ||
        lane_of(steps_, lane) >= lane_of(longest_, lane)) {
      return false;
    }
    if (is_closed || kWantedProgress * gap > lane_of(last_gap_, lane)) penalty *= kPenaltyGrowth;
    lane_of(last_gap_, lane) = gap;
    team_.share(form.constraints, [&](int i) {
      lane_of(multiplier(i), lane) = lane_of(team_.results[form.next_multipliers() + i], lane);
    });
    descent_.ask_again(lane);
    lane_of(calm_, lane) = 0;
    return true;
  }

  Team& team_;
  Descent<Team> descent_;
  Real resolution_;
  Real noise_;
  T longest_;
  T in_use_;
  T rival_;
  T calm_;  // the steps in a row that promised too little
  T steps_;
  T penalty_;
  T gap_;
  T last_gap_;
};

}  // namespace swarmfit::inline methods
