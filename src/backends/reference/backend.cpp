#include "backends/reference/backend.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "backends/host_backend.hpp"
#include "backends/reference/swarm.hpp"
#include "backends/reference/team.hpp"
#include "formula/program.hpp"
#include "portable/models/objectives.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::backends::reference {
namespace {

template <class Objective, class Real>
Real cost_of(const Problem& problem, const Real* constants, const Real* row, const Real* x) {
  return evaluate<Objective>(problem.form, constants, row, x);
}

template <class Real>
Real formula_cost(const Problem& problem, const Real* constants, const Real* row, const Real* x) {
  Real cost = 0;
  formula::interpret<Real>(*problem.formula.program, {x, constants, row}, &cost);
  return cost;
}

class InterpretedLines final : public CurveLines {
 public:
  explicit InterpretedLines(const Problem& problem)
      : program_(problem.fit_polish.value().lines.program),
        form_(problem.form),
        columns_(problem.fit_polish.value().parameters() + 1) {}

  double evaluate(const CurveAt& at, double* normal, double* lines) const override {
    std::vector<double> own(static_cast<std::size_t>(columns_ + 1) * form_.stride);
    formula::interpret<double>(*program_, {at.point, at.shared, at.row}, own.data());
    if (lines != nullptr) std::ranges::copy(own, lines);
    const auto line = [&](int i) { return own.begin() + i * form_.stride; };
    for (int i = 0; normal != nullptr && i < columns_; ++i) {
      for (int j = 0; j <= i; ++j) {
        normal[i * columns_ + j] = std::inner_product(line(i), line(i) + form_.terms, line(j), 0.0);
      }
    }
    return std::accumulate(line(columns_), line(columns_) + form_.terms, 0.0);
  }

 private:
  std::shared_ptr<const formula::Program> program_;
  Form form_;
  int columns_;
};

template <class Real>
class ReferenceBackend final : public HostBackend<Real> {
 public:
  ReferenceBackend(const Plan& plan, std::size_t rows)
      : HostBackend<Real>(plan, swarms_in_memory(plan, swarm_bytes(plan), rows), 1) {
    auto cost = visit_objective<Real>(plan.problem.form.kind, [](auto tag) {
      return &cost_of<typename decltype(tag)::Type, Real>;
    });
    if (plan.problem.formula.program) cost = formula_cost<Real>;
    if (plan.problem.fit_polish) this->curve_lines_ = make_curve_lines(plan.problem);
    swarms_.assign(this->capacity(), Swarm<Real>(this->plan_, this->rules_, cost));
  }

  [[nodiscard]] std::string name() const override { return "reference"; }

 private:
  static double swarm_bytes(const Plan& plan) {
    constexpr double kBookkeeping = 200;
    return plan.particles * (3.0 * plan.problem.form.dimensions * sizeof(Real) + kBookkeeping);
  }

  void start_swarm(std::size_t swarm) override {
    finish_iteration(swarm, swarms_[swarm].start(this->stream(swarm), this->row(swarm)));
  }

  void advance_swarm(std::size_t swarm, int iterations) override {
    const Progress<Real>& progress = this->progress_[swarm];
    for (int i = 0; i < iterations && progress.running() && !this->plan_.interrupted(); ++i) {
      finish_iteration(swarm,
                       swarms_[swarm].iterate(this->stream(swarm), this->row(swarm),
                                              progress.iteration + 1, progress.leader.particle));
    }
  }

  SwarmState state_of(std::size_t swarm) override {
    SwarmState result;
    const auto append = [](std::vector<double>& to, const std::vector<Real>& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    for (const Particle<Real>& particle : swarms_[swarm].particles) {
      append(result.position, particle.position);
      append(result.velocity, particle.velocity);
      append(result.best, particle.best);
    }
    append(result.best_cost, swarms_[swarm].best_costs);
    return result;
  }

  void restore_swarm(std::size_t swarm, const SwarmState& state) override {
    std::size_t first = 0;
    const auto take = [&](std::vector<Real>& to, const std::vector<double>& from) {
      std::copy_n(&from[first], to.size(), to.begin());
    };
    take(swarms_[swarm].best_costs, state.best_cost);
    for (Particle<Real>& particle : swarms_[swarm].particles) {
      take(particle.position, state.position);
      take(particle.velocity, state.velocity);
      take(particle.best, state.best);
      first += this->form_.dimensions;
    }
  }

  void finish_iteration(std::size_t swarm, const Candidate<Real>& leader) {
    this->progress_[swarm].finish_iteration(leader, this->rules_.stop);
    std::ranges::copy(swarms_[swarm].particles[leader.particle].best, this->leader_of(swarm));
  }

  void polish_face(std::size_t swarm, const pose::Polish& settings, int evaluations,
                   double* record) override {
    using Polisher = pose::Polisher<Team>;
    Team team;
    std::vector<double> scratch(Polisher::scratch_size(this->form_, settings));
    Polisher(team, this->form_, settings, this->plan_.problem.constants.data(), scratch.data())
        .run(this->wide_row(swarm), this->leader_of(swarm), evaluations, record);
  }

  std::vector<Swarm<Real>> swarms_;
};

}  // namespace

std::unique_ptr<CurveLines> make_curve_lines(const Problem& problem) {
  return std::make_unique<InterpretedLines>(problem);
}

std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows) {
  return make_in_precision<ReferenceBackend>(plan, rows);
}

}  // namespace swarmfit::backends::reference
