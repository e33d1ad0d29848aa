// A ParticleSwarm for each row, and a loop that evaluates the points which it asks for.
#include "backends/reference/backend.hpp"

#include <type_traits>

#include "backends/host_backend.hpp"
#include "formula/program.hpp"
#include "methods/particle_swarm.hpp"
#include "portable/models/objectives.hpp"

namespace swarmfit::backends::reference {
namespace {

template <class Real>
class ReferenceBackend final : public HostBackend<Real> {
 public:
  ReferenceBackend(const Plan& plan, std::size_t rows)
      : HostBackend<Real>(plan, swarms_in_memory(plan, swarm_bytes(plan), rows), 1, nullptr),
        built_in_(visit_objective<Real>(
            plan.problem.form.kind,
            [](auto tag) -> BuiltIn {
              return [](const Form& form, const Real* constants, const Real* row, const Real* x) {
                return evaluate<typename decltype(tag)::Type>(form, constants, row, x);
              };
            })),
        swarms_(this->capacity()) {}

  [[nodiscard]] std::string name() const override { return "reference"; }

  std::vector<double> leader(std::size_t swarm) override {
    const std::span<const Real> point = swarms_[swarm].leader();
    return {point.begin(), point.end()};
  }

 private:
  using BuiltIn = Real (*)(const Form&, const Real*, const Real*, const Real*);

  static double swarm_bytes(const Plan& plan) {
    constexpr double kSpareBytesPerParticle = 200;
    const double numbers = 3.0 * plan.problem.form.dimensions;
    return plan.particles * (numbers * sizeof(Real) + kSpareBytesPerParticle);
  }

  void reset(std::size_t swarm) {
    const Plan& plan = this->plan_;
    const Rules<Real>& rules = this->rules_;
    swarms_[swarm] = {
        {plan.particles, plan.topology, plan.boundary, rules.motion, rules.stop, rules.intervals},
        this->streams_[swarm],
        this->progress_[swarm].limit};
  }

  void start_swarm(std::size_t swarm) override {
    reset(swarm);
    iterate(swarm);
  }

  void advance_swarm(std::size_t swarm, int iterations) override {
    const Progress<Real>& progress = this->progress_[swarm];
    for (int i = 0; i < iterations && progress.running() && !this->plan_.interrupted(); ++i) {
      iterate(swarm);
    }
  }

  void iterate(std::size_t swarm) {
    const auto interrupted = [&] { return this->plan_.interrupted(); };
    const std::span<const Real> points = swarms_[swarm].ask(interrupted);
    costs_.clear();
    for (std::size_t i = 0; i < points.size() && (i == 0 || !interrupted());
         i += this->form_.dimensions) {
      costs_.push_back(cost_of(&points[i], this->row(swarm)));
    }
    swarms_[swarm].tell(costs_);
    this->progress_[swarm] = swarms_[swarm].progress;
  }

  Real cost_of(const Real* x, const Real* row) const {
    const Real* constants = this->rules_.constants.data();
    const auto& program = this->plan_.problem.formula.program;
    if (!program) return built_in_(this->form_, constants, row, x);
    std::vector<Real> completed;
    if constexpr (std::is_same_v<Real, double>) {
      if (const auto& complete = this->plan_.problem.complete_row) {
        completed = complete(x, row);
        row = completed.data();
      }
    }
    Real cost = 0;
    formula::interpret<Real>(*program, {x, constants, row}, &cost);
    return cost;
  }

  SwarmState state_of(std::size_t swarm) override {
    const auto wide = [](const auto& from) {
      return std::vector<double>(from.begin(), from.end());
    };
    const ParticleSwarm<Real>& from = swarms_[swarm];
    return {wide(from.position), wide(from.velocity), wide(from.best), wide(from.best_cost)};
  }

  void restore_swarm(std::size_t swarm, const SwarmState& state) override {
    reset(swarm);
    ParticleSwarm<Real>& to = swarms_[swarm];
    to.position.assign(state.position.begin(), state.position.end());
    to.velocity.assign(state.velocity.begin(), state.velocity.end());
    to.best.assign(state.best.begin(), state.best.end());
    to.best_cost.assign(state.best_cost.begin(), state.best_cost.end());
    to.progress = this->progress_[swarm];
  }

  BuiltIn built_in_;
  std::vector<ParticleSwarm<Real>> swarms_;
  std::vector<Real> costs_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Plan& plan, std::size_t rows) {
  return make_in_precision<ReferenceBackend>(plan, rows);
}

}  // namespace swarmfit::backends::reference
