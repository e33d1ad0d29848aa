// From the public interface's values to jobs.
#pragma once

#include <filesystem>
#include <vector>

#include "job/job.hpp"
#include "swarmfit/swarmfit.hpp"

namespace swarmfit {

formats::MemoryArray memory_array_of(const ArrayView& view);

// The file may be empty. All throw InputError.
job::Job job_of(const std::filesystem::path& file, const Options& options);
// `section` is added to the keys, if they might not have it.
job::Job job_of(const std::filesystem::path& file, const std::vector<Setting>& keys,
                const std::optional<job::BlackBox>& box = {}, const std::string& section = {});

job::BlackBox with_bounds(job::BlackBox box, const std::vector<Bounds>& bounds);

}  // namespace swarmfit
