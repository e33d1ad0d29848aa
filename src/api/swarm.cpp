// Ask and tell for the caller: a run of `minimize` that stops wherever it needs costs.
#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "api/jobs.hpp"
#include "apps/minimize/black_box.hpp"
#include "apps/minimize/job.hpp"
#include "apps/minimize/minimizer.hpp"

namespace swarmfit {

class __attribute__((visibility("hidden"))) Swarm::Search {
 public:
  Search(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys)
      : setup_(set_up(job_of({}, {}, bounds, keys))) {
    minimizer_.emplace(setup_, runtime::Context(), true);
  }

  std::span<const double> ask() {
    if (!minimizer_) {
      ++setup_.plan.seed;
      minimizer_.emplace(setup_, runtime::Context(), true);
    }
    return asked_ = minimizer_->ask();
  }

  void tell(std::span<const double> costs) {
    if (asked_.empty()) throw InputError("tell: ask for points first");
    const std::size_t size = setup_.objective->axes.size();
    if (costs.size() * size != asked_.size()) {
      throw InputError(
          fmt::format("tell: {} costs for {} points", costs.size(), asked_.size() / size));
    }
    std::vector<double> told(costs.begin(), costs.end());
    for (std::size_t i = 0; i < told.size(); ++i) {
      if (!std::isfinite(told[i])) told[i] = not_a_number();
      if (!(told[i] < best.cost)) continue;
      best = Solution::unconstrained({&asked_[i * size], &asked_[i * size] + size}, told[i]);
    }
    evaluations += std::ssize(told);
    asked_ = {};
    minimizer_.value().tell(told);
    if (!minimizer_.value().ask().empty()) return;
    minimizer_.reset();
    is_done = true;
  }

  bool is_done = false;
  Solution best;
  std::int64_t evaluations = 0;

 private:
  static minimization::Setup set_up(const job::Job& job) {
    return minimization::set_up_black_box(
        dynamic_cast<const minimization::BlackBoxJob&>(*job.kind).problem, job.settings);
  }

  minimization::Setup setup_;
  std::optional<minimization::Minimizer> minimizer_;
  std::span<const double> asked_;
};

Swarm::Swarm(const std::vector<Bounds>& bounds, const std::vector<Setting>& keys)
    : search_(new Search(bounds, keys)) {}

void Swarm::Release::operator()(Search* search) const { delete search; }

std::span<const double> Swarm::ask() { return search_->ask(); }
void Swarm::tell(std::span<const double> costs) { search_->tell(costs); }
bool Swarm::is_done() const { return search_->is_done; }
std::span<const double> Swarm::best_x() const { return search_->best.x; }
double Swarm::best_cost() const { return search_->best.cost; }
std::int64_t Swarm::evaluations() const { return search_->evaluations; }

}  // namespace swarmfit
