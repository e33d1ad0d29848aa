#include "apps/minimize/point_search.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "apps/minimize/ellipsoid.hpp"
#include "apps/minimize/lookahead.hpp"
#include "checkpoint/kept.hpp"

namespace swarmfit::minimization {
namespace {

// See Landscape::row. A search that its band has misled passes on to the next of these.
constexpr std::array kLoosenesses{1e-2, 1e-4, 1e-6, 1e-9, 0.0};

class PointSearch {
 public:
  PointSearch(const Landscape& landscape, const Settings& settings, const Plan& plan,
              const StrategyParts& parts, const search::Observer& observer)
      : settings_(settings),
        plan_(plan),
        observer_(observer),
        schedule_(landscape, settings, plan, parts),
        seeker_(landscape, plan, schedule_, observer),
        lookahead_(seeker_, schedule_, plan, observer.communicator),
        standings_(landscape) {}

  PointResult run() {
    const checkpoint::Kept kept(observer_.checkpoint, "searches", 0, schedule_, standings_,
                                evaluations_, iterations_, tightness_, may_rest_on_kink_,
                                owes_kink_polish_, own_stop_);
    Meter& meter = seeker_.meter();
    if (standings_.best().is_solution()) {
      meter.note_solution(standings_.best().cost, standings_.best().x);
    }
    Stop stop = Stop::running;
    for (;;) {
      meter.earlier_iterations = iterations_;
      if (owes_kink_polish_) polish_kinks();
      meter.report(schedule_.share_done());
      observer_.offer_save();
      if (schedule_.ledger().searches > 0) stop = reason_to_end();
      if (stop != Stop::running) break;
      const Errand errand = errand_for(schedule_.next(seeker_.left_for_swarms(evaluations_)));
      enter(errand, lookahead_.find(errand));
    }
    // Under a deadline nothing has to repeat, and the other ranks' last searches count too.
    if (stop == Stop::seconds && !plan_.evaluations) {
      for (auto& [errand, finding] : lookahead_.take_rest()) enter(errand, std::move(finding));
      owes_kink_polish_ = false;
    }
    if (observer_.checkpoint != nullptr) observer_.checkpoint->save();

    search::Outcome outcome = seeker_.outcome(iterations_);
    outcome.interrupted = stop == Stop::interrupted;
    const Ledger& ledger = schedule_.ledger();
    return {standings_.best(), iterations_,     evaluations_, stop,
            ledger.searches,   ledger.agreeing, outcome};
  }

  void assist() { lookahead_.assist(); }

 private:
  [[nodiscard]] bool is_plain() const { return settings_.swarm.strategy == Strategy::plain; }
  [[nodiscard]] bool has_reached_target() const {
    return standings_.yardstick().rival <= plan_.stop.target;
  }

  [[nodiscard]] Errand errand_for(const Search& search) const {
    const bool is_loose = plan_.polish && !is_plain() && schedule_.has_equalities();
    return {search, is_loose ? kLoosenesses.at(tightness_) : 0, standings_.yardstick(),
            evaluations_};
  }

  Stop reason_to_end() {
    const Stop outside = seeker_.meter().outside_stop();
    if (outside == Stop::interrupted) return outside;
    if ((own_stop_ == Stop::target && is_plain()) || has_reached_target()) return Stop::target;
    if (schedule_.is_finished()) {
      const bool is_sized = settings_.swarm.restarts || settings_.swarm.iterations;
      if (is_sized && (own_stop_ != Stop::evaluations || plan_.evaluations)) {
        return own_stop_ == Stop::target ? Stop::stall : own_stop_;
      }
      return settings_.stop.stall == kStallOff ? Stop::iterations : Stop::stall;
    }
    return seeker_.left_for_swarms(evaluations_) < plan_.particles ? Stop::evaluations : outside;
  }

  Standing compare(Point point) {
    if (point.is_solution()) seeker_.meter().note_solution(point.cost, point.x);
    return standings_.enter(std::move(point));
  }

  void enter(const Errand& errand, Finding finding) {
    const Sequel sequel = errand.search.sequel;
    evaluations_ += finding.evaluations;
    iterations_ += finding.iterations;
    own_stop_ = finding.stop;
    standings_.note_size(finding.leader_rank);

    const Point& point = finding.point;
    const bool was_misled = point.cost - finding.leader_rank > 0.05 * std::abs(point.cost);
    if (!point.is_solution() || was_misled) tightness_ = (tightness_ + 1) % kLoosenesses.size();
    const Standing standing = compare(std::move(finding.point));
    schedule_.record(sequel, finding.textbook_evaluations,
                     finding.evaluations - finding.textbook_evaluations, standing);
    if (standing != Standing::worse) {
      may_rest_on_kink_ = standing == Standing::better && sequel != Sequel::shaped;
    }
    owes_kink_polish_ = may_rest_on_kink_ && (sequel == Sequel::shaped || schedule_.is_finished());
  }

  // A gradient stalls at a kink, so this follows a best point that nothing has confirmed.
  void polish_kinks() {
    const int dimensions = schedule_.dimensions();
    if (plan_.polish && !is_plain() && schedule_.parts().kink_polish && !has_reached_target() &&
        dimensions > 0 && dimensions <= Ellipsoid::kMostToTurn) {
      const Search search{.number = static_cast<Uint32>(schedule_.ledger().searches),
                          .particles = 2 * schedule_.fewest_shaped_particles()};
      Finding finding = seeker_.polish_kinks(errand_for(search), standings_.best().x);
      evaluations_ += finding.evaluations;
      if (!finding.point.x.empty() && compare(std::move(finding.point)) == Standing::better) {
        schedule_.forget_agreement();
      }
    }
    may_rest_on_kink_ = owes_kink_polish_ = false;
  }

  const Settings& settings_;
  const Plan& plan_;
  const search::Observer& observer_;
  Schedule schedule_;
  Seeker seeker_;
  Lookahead lookahead_;
  Standings standings_;
  std::int64_t evaluations_ = 0;
  std::int64_t iterations_ = 0;
  std::size_t tightness_ = 0;
  bool may_rest_on_kink_ = false;
  bool owes_kink_polish_ = false;
  Stop own_stop_ = Stop::running;  // what ended the last search's swarms
};

}  // namespace

PointResult search_point(const Landscape& landscape, const Settings& settings, const Plan& plan,
                         const StrategyParts& parts, const search::Observer& observer) {
  return PointSearch(landscape, settings, plan, parts, observer).run();
}

void assist_point_search(const Landscape& landscape, const Settings& settings, const Plan& plan,
                         runtime::Communicator& communicator) {
  search::Observer observer;
  observer.communicator = &communicator;
  PointSearch(landscape, settings, plan, {}, observer).assist();
}

}  // namespace swarmfit::minimization
