// The table of `--curves`: a row for each fitted point, with the model and its band there.
#pragma once

#include "apps/fit/analysis/listener.hpp"
#include "problem/results.hpp"

namespace swarmfit::fit {

// It begins the sink, which must outlive the listener.
CurveListener write_points_to(ResultSink& sink, const Setup& setup);

}  // namespace swarmfit::fit
