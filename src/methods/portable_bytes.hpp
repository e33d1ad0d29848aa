// How the portable types are saved. They cannot say so themselves, since NVRTC compiles them too.
#pragma once

#include "portable/methods/minima.hpp"
#include "portable/methods/motion.hpp"
#include "portable/methods/progress.hpp"
#include "portable/numeric/random.hpp"
#include "portable/numeric/range.hpp"

namespace swarmfit::inline numeric {

void serialize(auto& archive, Range& range) { archive(range.lower, range.upper); }
void serialize(auto& archive, Stream& stream) { archive(stream.seed, stream.row); }

}  // namespace swarmfit::inline numeric

namespace swarmfit::inline methods {

void serialize(auto& archive, Progress<double>& p) {
  archive(p.leader.cost, p.leader.particle, p.threshold, p.last_gain, p.iteration, p.limit, p.stop);
}

void serialize(auto& archive, Interval<double>& i) { archive(i.lower, i.upper, i.max_speed); }
void serialize(auto& archive, StopRule<double>& s) { archive(s.target, s.tolerance, s.stall); }

void serialize(auto& archive, Motion<double>& m) {
  archive(m.inertia_from, m.inertia_slope, m.inertia_to, m.drop_after, m.cognitive, m.social,
          m.rule);
}

void serialize(auto& archive, Particle& p) {
  archive(p.cost, p.hops, p.stale, p.hop, p.reach, p.descent.steps, p.descent.length,
          p.descent.penalty, p.descent.last_gap);
}

}  // namespace swarmfit::inline methods
