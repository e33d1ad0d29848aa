// How the portable types are saved. They cannot say so themselves, since NVRTC compiles them too.
#pragma once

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

}  // namespace swarmfit::inline methods
