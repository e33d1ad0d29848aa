// Compiled once for each instruction set, with SWARMFIT_ISA naming it.
#include "backends/simd/kernels.hpp"

#include "backends/simd/search.hpp"
#include "backends/simd/team.hpp"
#include "portable/models/objectives.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {
namespace {

template <class Real>
SearchKernels<Real> search_kernels(ObjectiveKind kind) {
  if (kind == ObjectiveKind::black_box) {
    return {Pack<Real>::kLanes, Unevaluated<Real>::start, Unevaluated<Real>::step, remember<Real>};
  }
  const auto kernels_for = [](auto tag) {
    using Chosen = Search<Real, typename decltype(tag)::Type>;
    return SearchKernels<Real>{Pack<Real>::kLanes, Chosen::start, Chosen::step, remember<Real>};
  };
  return kind == ObjectiveKind::formula ? kernels_for(Tag<formula::Code>{})
                                        : visit_objective<Pack<Real>>(kind, kernels_for);
}

int jacobian_size(const Form& form, const pose::Polish& settings) {
  return Team::scratch_size(form.stride, pose::kShape + settings.modes + 1);
}

int polish_scratch(const Form& form, const pose::Polish& settings) {
  return jacobian_size(form, settings) + pose::Polisher<Team>::scratch_size(form, settings);
}

__attribute__((flatten)) void polish(const PolishJob& job) {
  Team team(job.scratch);
  pose::Polisher<Team>(team, *job.form, *job.settings, job.constants,
                       job.scratch + jacobian_size(*job.form, *job.settings))
      .run(job.row, job.particle, job.evaluations, job.record);
}

}  // namespace

const Kernels kKernels{SWARMFIT_ISA_NAME,
                       search_kernels<float>,
                       search_kernels<double>,
                       polish_scratch,
                       polish,
                       formula_costs,
                       fit_lines};

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
