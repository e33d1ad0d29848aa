// The table of kernels. It is compiled once for each instruction set, which SWARMFIT_ISA names.
#include "backends/simd/kernels.hpp"

#include "backends/simd/minima_kernels.hpp"
#include "backends/simd/row_kernels.hpp"
#include "backends/simd/search.hpp"
#include "backends/simd/team.hpp"
#include "portable/models/objectives.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {
namespace {

template <class Real>
SearchKernels<Real> search_kernels(ObjectiveKind kind) {
  const auto kernels_for = [](auto tag) {
    using Chosen = Evaluated<Real, typename decltype(tag)::Type>;
    return SearchKernels<Real>{Pack<Real>::kLanes, Chosen::start, Chosen::step, remember<Real>};
  };
  return kind == ObjectiveKind::formula ? kernels_for(Tag<formula::Code>{})
                                        : visit_objective<Pack<Real>>(kind, kernels_for);
}

__attribute__((flatten)) void polish_face(const FaceJob& job) {
  using Polisher = pose::Polisher<Team>;
  const Form& form = *job.form;
  const int jacobian = Team::scratch_size(form.stride, pose::kShape + job.settings->modes + 1);
  auto* scratch = static_cast<double*>(
      thread_scratch((jacobian + Polisher::scratch_size(form, *job.settings)) * sizeof(double)));
  Team team(scratch);
  Polisher(team, form, *job.settings, job.constants, scratch + jacobian)
      .run(job.row, job.particle, job.evaluations, job.record);
}

}  // namespace

const Kernels kKernels{SWARMFIT_ISA_NAME,
                       search_kernels<float>,
                       search_kernels<double>,
                       formula_costs,
                       polish_face,
                       fit_lines,
                       run_epoch,
                       run_epoch,
                       search_rows};

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
