#include "job/session.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "base/bytes.hpp"
#include "base/machine.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::job {
namespace {

// `stop.seconds` is for the job, over all its runs.
std::unique_ptr<search::Solver> open_rest(Job& job, double earlier_seconds,
                                          const formats::Warn& warn, report::RunReport* report) {
  constexpr double kNoTime = 1e-9;
  std::optional<double>& seconds = job.settings.stop.seconds;
  const std::optional<double> stated = seconds;
  if (seconds) seconds = std::max(*seconds - earlier_seconds, kNoTime);
  std::unique_ptr<search::Solver> solver = open_job(job, warn, report);
  seconds = stated;
  return solver;
}

JobIdentity without_changeable(JobIdentity identity, const JobKind& kind) {
  std::erase_if(identity.keys, [&](const std::string& key) {
    return kind.may_change(std::string_view(key).substr(0, key.find(": ")));
  });
  return identity;
}

std::vector<std::string> stop_keys(JobIdentity identity) {
  std::erase_if(identity.keys, [](const std::string& key) { return !key.starts_with("stop."); });
  return identity.keys;
}

void tell_all(runtime::Communicator& communicator, std::string_view bytes) {
  for (int rank = 1; rank < communicator.size(); ++rank) communicator.send(rank, bytes);
}

}  // namespace

Session::Session(Job job, const Saving& saving, runtime::Communicator* communicator,
                 const formats::Warn& warn, report::RunReport* report)
    : job_(std::move(job)),
      communicator_(communicator),
      threads_(job_.settings.threads.value_or(default_threads())) {
  const std::string name = saving.checkpoint.string();
  if (saving.resume && name.empty()) throw InputError("resume: it needs a checkpoint's name");
  if (job_.kind->is_live() && (!name.empty() || communicator != nullptr)) {
    throw InputError("live: a live job takes no checkpoint, and runs without MPI");
  }
  if (!name.empty() || communicator != nullptr) identity_ = identify(job_);
  if (!name.empty()) {
    const checkpoint::CheckpointFile& file = file_.emplace(saving.checkpoint, saving.resume);
    earlier_seconds_ = file.earlier_seconds();
    if (const std::optional<std::string>& bytes = file.identity()) {
      JobIdentity saved;
      from_bytes(*bytes, saved);
      was_finished_ = file.was_finished() && stop_keys(saved) == stop_keys(identity_);
      follow(without_changeable(saved, *job_.kind), without_changeable(identity_, *job_.kind),
             name + ": this checkpoint is from another job", job_.settings);
    } else if (saving.resume) {
      warn(name + " does not exist yet, so the job starts from the beginning");
    }
  }
  solver_ = open_rest(job_, earlier_seconds_, warn, report);
  if (!solver_->plan().device_warning.empty()) warn(solver_->plan().device_warning);
  identity_.device = job_.settings.device.kind;
  identity_.precision = job_.settings.precision;
}

search::Outcome Session::solve(ResultSink& sink, runtime::Observer observer) {
  runtime::Context context{std::move(observer), nullptr, communicator_, sink.row_format()};
  std::optional<checkpoint::Checkpoint> checkpoint;
  if (file_) {
    file_->begin(to_bytes(identity_), input_files(job_));
    context.checkpoint = &checkpoint.emplace(*file_, context.observer.interrupt);
    context.observer.interrupt = &checkpoint->interrupt();
    context.is_resumed = file_->identity().has_value();
    context.was_finished = was_finished_;
  } else if (communicator_ == nullptr) {
    context.row_store = sink.row_store();
  }
  if (communicator_ != nullptr) tell_all(*communicator_, to_bytes(identity_, earlier_seconds_));
  return solver_->solve(sink, context);
}

void Session::conclude() {
  if (file_) file_->finish();
  if (communicator_ == nullptr) return;
  tell_all(*communicator_, "");
  communicator_->finalize();
}

void assist_session(runtime::Communicator& communicator, int rank_on_machine,
                    std::future<Job> own_job) {
  JobIdentity leaders;
  double earlier_seconds = 0;
  from_bytes(communicator.receive(0).value(), leaders, earlier_seconds);
  // An error has waited in the future, because rank 0 would have had the same one, and told it.
  Job job = own_job.get();
  follow(leaders, identify(job), "rank 0 runs another job", job.settings);

  if (Device& device = job.settings.device; device.kind == DeviceKind::cuda) {
    const auto gpus = static_cast<int>(gpu::survey().gpus.size());
    if (device.index < gpus) device.index = (device.index + rank_on_machine) % gpus;
  }
  const ThreadCount threads(job.settings.threads.value_or(default_threads()));
  open_rest(job, earlier_seconds, [](const std::string&) {}, nullptr)->assist(communicator);
  communicator.finalize();
}

}  // namespace swarmfit::job
