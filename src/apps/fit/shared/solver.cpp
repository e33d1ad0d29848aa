#include "apps/fit/shared/solver.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "apps/fit/shared/candidates.hpp"
#include "apps/fit/shared/local_searches.hpp"
#include "apps/fit/trial.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"

namespace swarmfit::fit {
namespace {

constexpr int kSearchesInARound = Sample::kSearchesInARound;
constexpr int kMostSearches = 256;
constexpr int kRandomEvery = 4;
constexpr int kMostSecondLooks = 3;
// Other shared values may bring other local minima, so searches and descents take turns.
constexpr int kMostPasses = 4;

// The result for all curves, from one start.
struct Solution {
  JointFit joint;
  std::vector<Doubt> doubts;
  std::vector<Effort> efforts;
  std::vector<double> records;
  std::shared_ptr<const Pool> pool;
};

Plan for_one_round(Plan plan) {
  plan.problem.rows = kSearchesInARound;
  plan.seconds.reset();
  plan.stop.target = not_a_number();
  return plan;
}

class SharedSolver final : public CurveSolver {
 public:
  SharedSolver(const Setup& setup, const runtime::Context& context)
      : setup_(setup),
        outer_(context),
        context_{.observer = {.interrupt = context.observer.interrupt,
                              .progress = [this](double) { goes_on(); },
                              .warn = {},
                              .trace = {}}},
        samples_(setup.dataset.stretch(0, setup.count(), setup.plan.threads)),
        runner_(for_one_round(setup.plan), context_.observer, swarm_work(setup, open_)),
        alone_(setup, open_, runner_, context_),
        executor_({DeviceKind::cpu}, setup.plan.threads) {
    if (!setup.model.locals().empty()) locals_.emplace(setup, samples_, context_);
    open_.add(samples_);
    find_best();
    presenter_.emplace(setup, pool());
  }

  runtime::Piece solve(CurveChunk& chunk) override {
    if (!best_ || outer_.observer.is_interrupted()) return {Table(), {}, {}};
    executor_.clear();
    const std::size_t size = record_size(setup_.parameters());
    const FittedChunk fitted{
        chunk.first,
        samples_.get(),
        &samples_->summary(chunk.first),
        std::span(best_->records).subspan(chunk.first * size, chunk.count * size),
        std::span(best_->efforts).subspan(chunk.first, chunk.count),
        std::span(best_->doubts).subspan(chunk.first, chunk.count)};
    return presenter_.value().describe(fitted, executor_, -1);
  }

  [[nodiscard]] search::Outcome outcome() const override {
    search::Outcome outcome = alone_.outcome();
    if (locals_) outcome.timing.add_phases(locals_->timing());
    outcome.timing.polish_ms += descending_ms_;
    return outcome;
  }

  [[nodiscard]] std::size_t most_in_a_chunk() override { return 4096; }
  [[nodiscard]] std::shared_ptr<const Pool> pool() const override {
    return best_ ? best_->pool : nullptr;
  }

 private:
  // It lets the caller see that the job is alive, and stop it.
  bool goes_on() {
    if (outer_.observer.progress) outer_.observer.progress(0);
    outer_.offer_save();
    return !outer_.observer.is_interrupted();
  }

  [[nodiscard]] bool has_used(double share_of_time) const {
    const std::optional<double>& seconds = setup_.plan.seconds;
    return seconds && watch_.milliseconds() > share_of_time * *seconds * 1e3;
  }

  [[nodiscard]] std::vector<double> start_of(int search, std::span<const double> record) const {
    const bool is_random =
        search % kRandomEvery == kRandomEvery - 1 || !std::isfinite(record[kCost]);
    std::vector<double> x(setup_.parameters());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const Bounds& bounds = setup_.bounds()[i];
      const auto words = draw({setup_.plan.seed, static_cast<Uint32>(search)},
                              static_cast<Uint32>(i), kRuleQuad, 0);
      x[i] =
          is_random ? bounds.lower + bounds.width() * uniform(words[0]) : record[kCoordinates + i];
    }
    return x;
  }

  [[nodiscard]] bool has_few_searches() const {
    return setup_.limits_searches || setup_.is_plain();
  }

  Sample search_sample(std::vector<std::size_t> curves) {
    Sample sample{std::move(curves), {}};
    const int most = has_few_searches() ? Policy::most_searches(setup_) : kMostSearches;
    for (int done = 0; done < most; done += kSearchesInARound) {
      if (!search_round(sample, done, std::min(kSearchesInARound, most - done))) break;
      if (has_used(0.25) || (sample.is_confirmed() && !setup_.is_plain())) break;
    }
    searches_ += static_cast<int>(sample.candidates.size());
    return sample;
  }

  bool search_round(Sample& sample, int first, int count) {
    const std::vector<std::size_t>& curves = sample.curves;
    std::vector<SingleSearches::Search> searches;
    for (std::size_t i = first; std::ssize(searches) < count; ++i) {
      searches.push_back({curves[i % curves.size()], static_cast<int>(i / curves.size())});
    }
    if (!alone_.run(searches, searches.size())) return false;
    std::vector<JointFit> joints;
    for (int i = 0; i < count; ++i) {
      JointFit& joint =
          joints.emplace_back(setup_, *samples_, curves, start_of(first + i, alone_.best(i)));
      if (locals_ && !locals_->start(joint)) return false;
      for (std::size_t k = 0; !locals_ && k < joint.count(); ++k) joint.set_cost(k, 0);
    }
    const HostPhase phase(descending_ms_);
    const auto threads = static_cast<std::size_t>(setup_.plan.threads);
    for (std::size_t from = 0; from < joints.size() && goes_on(); from += 2 * threads) {
      in_parallel(std::min(2 * threads, joints.size() - from), setup_.plan.threads,
                  [&](std::size_t begin, std::size_t end) {
                    for (JointFit& joint : std::span(joints).subspan(from + begin, end - begin)) {
                      joint.descend(
                          1, [&] { return !outer_.observer.is_interrupted() && !has_used(0.5); });
                    }
                  });
    }
    for (const JointFit& joint : joints) sample.candidates.emplace_back(setup_, joint);
    return goes_on();
  }

  // Empty if an interrupt came.
  std::optional<Solution> solve_all(std::span<const double> x) {
    std::vector<std::size_t> curves;
    for (std::size_t curve = 0; curve < setup_.count(); ++curve) {
      if (samples_->summary(curve).status == Status::ok) curves.push_back(curve);
    }
    Solution solution{JointFit(setup_, *samples_, std::move(curves), x),
                      std::vector(setup_.count(), Doubt::none),
                      std::vector<Effort>(setup_.count()),
                      {},
                      {}};
    JointFit& joint = solution.joint;
    for (int pass = 0; pass < kMostPasses && joint.count() > 0; ++pass) {
      bool improves = !locals_;
      for (std::size_t k = 0; !locals_ && k < joint.count(); ++k) joint.set_cost(k, 0);
      if (locals_ && !locals_->search(joint, solution.doubts, solution.efforts, improves))
        return {};
      if (!improves) break;
      const HostPhase phase(descending_ms_);
      joint.descend(setup_.plan.threads, [&] { return goes_on() && !has_used(1); });
      if (!locals_ || (!locals_->is_global() && joint.left_out() == 0) || has_used(0.75)) break;
    }
    if (!goes_on()) return {};
    write_records(solution);
    return solution;
  }

  void write_records(Solution& solution) {
    const HostPhase phase(descending_ms_);
    const JointFit& joint = solution.joint;
    std::vector<CurveFit> fits(joint.count());
    for (std::size_t i = 0; i < fits.size(); ++i) fits[i] = joint.fit(i);
    solution.pool = std::make_shared<Pool>(Analyst(setup_).pool_of(fits));
    const Analyst analyst(setup_, solution.pool);
    const std::size_t size = record_size(setup_.parameters());
    solution.records.assign(setup_.count() * size, not_a_number());
    const double work = setup_.plan.polish_work() * static_cast<double>(fits.size());
    in_parallel(fits.size(), threads_for(work, setup_.plan.threads),
                [&](std::size_t from, std::size_t to) {
                  for (std::size_t i = from; i < to; ++i) {
                    if (std::isnan(fits[i].cost)) continue;
                    const std::span<double> record =
                        std::span(solution.records).subspan(fits[i].curve * size, size);
                    record[kCost] = fits[i].cost;
                    std::ranges::copy(fits[i].x, record.begin() + kCoordinates);
                    analyst.write_variances(fits[i], record);
                    solution.efforts[fits[i].curve].evaluations += joint.evaluations(i);
                  }
                });
  }

  // With the variances of its first curve.
  [[nodiscard]] Candidate judged(const Solution& solution) const {
    Candidate candidate(setup_, solution.joint);
    const std::size_t size = candidate.record.size();
    for (std::size_t first = 0; first < solution.records.size(); first += size) {
      if (std::isnan(solution.records[first + kCost])) continue;
      candidate.record[kInflation] = solution.records[first + kInflation];
      for (std::size_t i = size - setup_.parameters(); i < size; ++i) {
        candidate.record[i] = solution.records[first + i];
      }
      break;
    }
    return candidate;
  }

  void find_best() {
    OpenCurves spread;
    const std::vector<std::size_t> curves =
        sample_curves(setup_, std::min(Sample::kCurves, setup_.count()), spread);
    if (curves.empty()) {
      best_ = solve_all(std::vector<double>(setup_.parameters()));
      return;
    }
    if (!solve_finalists(search_sample(curves))) return;
    // The sample may have missed the few curves that carry a signal.
    for (int look = 0; look < kMostSecondLooks && looks_again(curves.size()); ++look) {
      const JointFit worst = worst_curves_of(setup_, *samples_, best_.value().joint);
      const Sample sample = search_sample(worst.curves());
      const bool may_win = !sample.candidates.empty() &&
                           is_clearly_better(setup_, sample.best(), Candidate(setup_, worst));
      if (!may_win || !solve_finalists(sample)) break;
    }
    write_doubts();
  }

  [[nodiscard]] bool looks_again(std::size_t sampled) const {
    const JointFit& joint = best_.value().joint;
    return joint.count() - joint.left_out() > sampled && !has_few_searches() && !has_used(0.5);
  }

  // Returns whether one of them is clearly the best so far.
  bool solve_finalists(const Sample& sample) {
    if (sample.candidates.empty()) return false;
    bool has_improved = false;
    for (const Candidate& finalist : finalists_of(setup_, sample.candidates)) {
      if (best_ && has_used(0.5)) break;
      std::optional<Solution> solution = solve_all(finalist.x());
      if (!solution) return false;
      const Candidate& result = results_.emplace_back(judged(*solution));
      const Candidate& known = results_[winner_];
      const bool ties = best_ && result.agrees_with(known);
      const bool wins = ties ? Fit{setup_, result.record, result.summary}.wins_tie_with(
                                   known.record, setup_.starts_of(*samples_, sample.curves.front()))
                             : !best_ || result.is_better_than(known);
      if (!wins) continue;
      has_improved = has_improved || !ties;
      winner_ = results_.size() - 1;
      best_ = std::move(solution);
    }
    if (has_improved) winning_sample_ = sample;
    return has_improved;
  }

  void write_doubts() {
    Solution& best = best_.value();
    const Doubt doubt = doubt_of(results_[winner_]);
    const int agreeing = winning_sample_.agreeing();
    for (std::size_t curve = 0; curve < setup_.count(); ++curve) {
      best.efforts[curve].searches = searches_;
      best.efforts[curve].agreeing = agreeing;
      const bool is_solved = !std::isnan(best.records[curve * record_size(setup_.parameters())]);
      best.doubts[curve] = is_solved ? std::min(best.doubts[curve], doubt) : Doubt::none;
    }
  }

  [[nodiscard]] Doubt doubt_of(const Candidate& best) const {
    const Fit fit{setup_, best.record, best.summary};
    const auto is_twin = [&](const Candidate& rival) {
      return rival.left_out == best.left_out && fit.is_far_from(rival.record) &&
             fit.is_matched_by(rival.cost());
    };
    if (std::ranges::any_of(results_, is_twin)) return Doubt::twin;
    if (has_used(1)) return Doubt::cut_short;
    if (!winning_sample_.is_in_doubt() || setup_.is_plain()) return Doubt::none;
    return has_used(0.25) || setup_.limits_searches ? Doubt::cut_short : Doubt::unconfirmed;
  }

  const Setup& setup_;
  const runtime::Context& outer_;
  runtime::Context context_;  // of the searches, which neither save nor use other ranks
  Stopwatch watch_;
  std::shared_ptr<const Samples> samples_;
  OpenCurves open_;
  search::SwarmRunner runner_;
  SingleSearches alone_;
  std::optional<LocalSearches> locals_;
  int searches_ = 0;
  std::vector<Candidate> results_;  // of the finalists, with all curves
  std::size_t winner_ = 0;
  Sample winning_sample_;
  std::optional<Solution> best_;
  backends::Executor executor_;
  std::optional<Presenter> presenter_;
  double descending_ms_ = 0;
};

}  // namespace

std::unique_ptr<CurveSolver> solve_shared(const Setup& setup, const runtime::Context& context) {
  return std::make_unique<SharedSolver>(setup, context);
}

}  // namespace swarmfit::fit
