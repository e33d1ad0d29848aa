#pragma once

#include "swarmfit/io/job.hpp"
#include "swarmfit/io/job_fields.hpp"

namespace swarmfit {

// `pose.model`: `face`, a file's name, or {file, landmarks, units, axes}.
Field model_field(PoseJob& pose);

}  // namespace swarmfit
