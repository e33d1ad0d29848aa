// From the public interface's values to jobs.
#pragma once

#include <filesystem>
#include <vector>

#include "job/job.hpp"
#include "problem/black_box.hpp"
#include "swarmfit/swarmfit.hpp"

namespace swarmfit {

formats::MemoryArray memory_array_of(const ArrayView& view);

// The file may be empty. All throw InputError.
job::Job job_of(const std::filesystem::path& file, const Options& options);
job::Job job_of(const std::filesystem::path& file, const std::vector<Setting>& keys);
job::Job job_of(BatchFunction on_host, KernelFunction on_gpu, const std::vector<Bounds>& bounds,
                const std::vector<Setting>& keys, bool maximize = false);

}  // namespace swarmfit
