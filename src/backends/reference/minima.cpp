#include "backends/reference/minima.hpp"

#include "backends/reference/lone_particle.hpp"
#include "portable/methods/minima_epoch.hpp"

namespace swarmfit::backends::reference {
namespace {

template <class Real>
class ReferenceMinima final : public MinimaBackend {
 public:
  explicit ReferenceMinima(MeritProblem problem) : problem_(std::move(problem)) {}

  void advance(const MinimaBatch& batch) override {
    LoneParticle<Real> team(problem_);
    run_epochs(batch, problem_.form, [&](Population last, Population next) {
      for (int i = 0; i < batch.rules.particles; ++i) {
        MinimaEpoch(team, batch.rules, last, next, i).run();
      }
    });
  }

  [[nodiscard]] std::string name() const override { return "reference"; }

 private:
  MeritProblem problem_;
};

}  // namespace

std::unique_ptr<MinimaBackend> make_minima_backend(const MeritProblem& problem,
                                                   Precision precision) {
  if (precision == Precision::float32) return std::make_unique<ReferenceMinima<float>>(problem);
  return std::make_unique<ReferenceMinima<double>>(problem);
}

}  // namespace swarmfit::backends::reference
