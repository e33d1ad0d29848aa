// The swarm of minima on packs of particles. It is compiled once for each instruction set.
#include "backends/simd/minima_kernels.hpp"

#include "backends/simd/pack_of_particles.hpp"
#include "portable/methods/minima_epoch.hpp"

namespace swarmfit::backends::simd::SWARMFIT_ISA {
namespace {

template <class Real>
SWARMFIT_MATH void run_pack(const MinimaJob<Real>& job) {
  PackOfParticles<Real> team(job.pack);
  MinimaEpoch(team, *job.rules, job.last, job.next, job.first).run();
}

}  // namespace

__attribute__((flatten)) void run_epoch(const MinimaJob<float>& job) { run_pack(job); }
__attribute__((flatten)) void run_epoch(const MinimaJob<double>& job) { run_pack(job); }

}  // namespace swarmfit::backends::simd::SWARMFIT_ISA
