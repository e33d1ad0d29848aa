// The polish where a gradient has to be estimated, and so costs an evaluation for each dimension.
#pragma once

#include <cstdint>

#include "apps/minimize/landscape.hpp"
#include "apps/minimize/meter.hpp"
#include "apps/minimize/probe.hpp"

namespace swarmfit::minimization {

// Never worse than the start, whose rank must be known. It gives up early if it is settling clearly
// above the `rival` rank.
Found blind_polish(const Landscape& landscape, Meter& meter, Found start, std::int64_t evaluations,
                   double rival);

}  // namespace swarmfit::minimization
