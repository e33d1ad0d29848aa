// One run of a job, from opening its files to its last save. The command line and the library both
// go through it.
#pragma once

#include <filesystem>
#include <future>
#include <memory>
#include <optional>

#include "base/parallel.hpp"
#include "checkpoint/checkpoint_file.hpp"
#include "cuda/backend.hpp"
#include "job/identity.hpp"
#include "job/job.hpp"

namespace swarmfit::job {

struct Saving {
  std::filesystem::path checkpoint;  // empty: none
  bool resume = false;
};

class Session {
 public:
  // Reads, and writes nothing. With a communicator, it is the leader's. Throws InputError.
  Session(Job job, const Saving& saving, runtime::Communicator* communicator,
          const formats::Warn& warn, report::RunReport* report = nullptr);

  // With every default filled in.
  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] std::size_t known_rows() const { return solver_->known_rows(); }

  void write_curves_to(ResultSink& sink) { solver_->write_curves_to(sink); }
  search::Outcome solve(ResultSink& sink, runtime::Observer observer);
  // For a run that was not interrupted, once its results are safe.
  void conclude();

 private:
  gpu::CallersGpu callers_gpu_;
  Job job_;
  runtime::Communicator* communicator_;
  ThreadCount threads_;
  std::optional<checkpoint::CheckpointFile> file_;
  JobIdentity identity_;
  double earlier_seconds_ = 0;
  bool was_finished_ = false;
  std::unique_ptr<search::Solver> solver_;
};

// The part of a rank that does not lead. The ranks on a machine take its GPUs in turn.
void assist_session(runtime::Communicator& communicator, int rank_on_machine,
                    std::future<Job> own_job);

}  // namespace swarmfit::job
