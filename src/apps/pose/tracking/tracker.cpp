// Every frame is searched by itself, with nothing carried over from the one before. So a cut or a
// lost frame leaves nothing to recover from, and a device can take all frames at once.
#include "apps/pose/tracking/tracker.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "apps/pose/chunk.hpp"
#include "apps/pose/face_list.hpp"
#include "apps/pose/tracking/filter.hpp"
#include "apps/pose/tracking/identity.hpp"
#include "apps/pose/tracking/poses.hpp"
#include "base/stopwatch.hpp"
#include "runtime/sharing.hpp"

namespace swarmfit::pose::tracking {
namespace {

// A long track is finished in blocks, each searched with a margin for the filter to draw on.
// The size is the same on every machine, because the results depend on it.
constexpr std::size_t kBlockFrames = 4096;

// At least the frames of a track with their margins.
std::size_t searches_for(const Track& track) {
  return track.rows.size() + 2 * kFilterReach * (track.rows.size() / kBlockFrames);
}

// A batch for `work_through`, whose pieces are the blocks of each track in turn.
class Tracker {
 public:
  struct Task {
    std::size_t track = 0;
    std::size_t first = 0;     // of the track's frames
    std::size_t searched = 0;  // frames in the track's earlier blocks, with their margins
    std::size_t sample = 0;    // where the track's own start among all the samples

    void serialize(auto& archive) { archive(track, first, searched, sample); }
  };
  using Piece = std::vector<FrameFit>;

  Tracker(const Clip& clip, const PoseSetup& setup, Plan plan, Strategy strategy,
          const search::Observer& observer, const Delivery& deliver)
      : clip_(clip),
        setup_(setup),
        plan_(std::move(plan)),
        strategy_(strategy),
        observer_(observer),
        pass_observer_(observer),
        output_(setup, clip.faces, deliver) {
    plan_.interrupt = observer.interrupt;
    for (const Track& track : clip.tracks) searches_ += track.sample.size() + searches_for(track);
    // An engine knows only its own pass, and not the share of the whole.
    pass_observer_.progress = [this](double) { report(); };
    samples_ = search_samples();
    pass_observer_.trace = nullptr;
  }

  search::Outcome run() {
    if (!plan_.interrupted()) runtime::work_through(*this, kBlockFrames, observer_);
    if (person_solver_) end_pass(*person_solver_);
    output_.flush(true);
    outcome_.interrupted = plan_.interrupted();
    outcome_.timing.total_ms = watch_.milliseconds();
    if (!outcome_.interrupted && observer_.progress) observer_.progress(1);
    return outcome_;
  }

  bool next(Task& task, std::size_t /*rows*/) {
    if (next_.track == clip_.tracks.size()) return false;
    task = next_;
    const Track& track = clip_.tracks[task.track];
    next_.first += kBlockFrames;
    next_.searched += with_margins(task).size();
    if (next_.first >= track.rows.size()) {
      next_ = {.track = task.track + 1, .sample = task.sample + track.sample.size()};
    }
    return true;
  }

  void solve(const Task& task, Piece& piece) {
    const checkpoint::Checkpoint::Blind blind(observer_.checkpoint);
    if (!person_ || task.track != person_track_) meet(task);
    piece = search(person_solver_.value(), with_margins(task), task.searched);
    const HostPhase phase(outcome_.timing.polish_ms);
    smooth_poses(person_.value(), clip_.faces, plan_, piece);
    if (plan_.interrupted()) {
      piece.clear();
      return;
    }
    const std::size_t margin = std::min(task.first, kFilterReach);
    piece.erase(piece.begin(), piece.begin() + static_cast<std::ptrdiff_t>(margin));
    piece.resize(std::min(piece.size(), kBlockFrames));
  }

  void deliver(const Task& task, const Piece& piece) {
    for (const FrameFit& fit : piece) output_.add(fit);
    output_.flush();
    delivered_ += with_margins(task).size();
    done_ = samples_.size() + delivered_;
  }

 private:
  [[nodiscard]] std::span<const std::size_t> with_margins(const Task& task) const {
    const std::span rows(clip_.tracks[task.track].rows);
    const std::size_t begin = task.first - std::min(task.first, kFilterReach);
    const std::size_t end = std::min(task.first + kBlockFrames + kFilterReach, rows.size());
    return rows.subspan(begin, end - begin);
  }

  std::vector<FrameFit> search_samples() {
    std::vector<std::size_t> rows;
    for (const Track& track : clip_.tracks) {
      rows.insert(rows.end(), track.sample.begin(), track.sample.end());
    }
    const checkpoint::Checkpoint::Blind blind(observer_.checkpoint);
    ChunkSolver solver(setup_, plan_for(setup_, rows.size()), strategy_, pass_observer_);
    std::vector<FrameFit> fits = search(solver, rows, 0);
    end_pass(solver);
    return fits;
  }

  // Turns to another person.
  void meet(const Task& task) {
    if (person_solver_) end_pass(*person_solver_);
    person_solver_.reset();
    const Track& track = clip_.tracks[task.track];
    {
      const HostPhase phase(outcome_.timing.polish_ms);
      const Identity identity = estimate_identity(
          setup_, clip_.faces, std::span(samples_).subspan(task.sample, track.sample.size()));
      person_.emplace(Person{setup_, identity, personal_setup(setup_, identity)});
    }
    person_track_ = task.track;
    person_solver_.emplace(person_->setup, plan_for(person_->setup, searches_for(track)), strategy_,
                           pass_observer_);
  }

  [[nodiscard]] Plan plan_for(const PoseSetup& setup, std::size_t rows) const {
    Plan plan = plan_;
    plan.problem = setup.problem;
    plan.problem.rows = std::max<std::size_t>(rows, 1);
    if (plan.seconds) {
      constexpr double kLeastSeconds = 1e-6;
      const double left = *plan.seconds - watch_.milliseconds() / 1e3;
      const double share = static_cast<double>(rows) / static_cast<double>(searches_ - done_ + 1);
      plan.seconds = std::max(left * share, kLeastSeconds);
    }
    return plan;
  }

  // An interrupt leaves fewer fits than rows.
  std::vector<FrameFit> search(ChunkSolver& solver, std::span<const std::size_t> rows,
                               std::size_t first_number) {
    std::vector<FrameFit> fits;
    Faces faces;
    while (!rows.empty() && !plan_.interrupted()) {
      const std::span chunk =
          rows.first(std::min(rows.size(), solver.engine().backend().capacity()));
      faces.clear();
      for (const std::size_t row : chunk) append_faces(clip_.faces, row, row + 1, faces);
      if (!solver.solve(faces, first_number + fits.size())) break;
      for (std::size_t i = 0; i < chunk.size(); ++i) {
        const std::span<const double> record = solver.record(i);
        fits.push_back({chunk[i], solver.statuses()[i], {record.begin(), record.end()}});
      }
      done_ += chunk.size();
      rows = rows.subspan(chunk.size());
      observer_.offer_save();
    }
    return fits;
  }

  void end_pass(ChunkSolver& solver) {
    const search::Outcome pass = solver.engine().outcome();
    outcome_.device = pass.device;
    for (double Timing::* phase :
         {&Timing::setup_ms, &Timing::upload_ms, &Timing::search_ms, &Timing::polish_ms,
          &Timing::download_ms, &Timing::per_iteration_us}) {
      outcome_.timing.*phase += pass.timing.*phase;
    }
  }

  void report() const {
    if (observer_.progress) {
      observer_.progress(static_cast<double>(done_) / static_cast<double>(searches_));
    }
  }

  Stopwatch watch_;
  const Clip& clip_;
  const PoseSetup& setup_;
  Plan plan_;
  Strategy strategy_;
  const search::Observer& observer_;
  search::Observer pass_observer_;
  TrackOutput output_;
  search::Outcome outcome_;
  std::size_t searches_ = 0;  // frames to search, over all passes
  std::size_t done_ = 0;
  std::size_t delivered_ = 0;
  std::vector<FrameFit> samples_;
  Task next_;
  std::size_t person_track_ = 0;
  std::optional<Person> person_;
  std::optional<ChunkSolver> person_solver_;
};

}  // namespace

search::Outcome track_clip(const Clip& clip, const PoseSetup& setup, const Plan& plan,
                           Strategy strategy, const search::Observer& observer,
                           const Delivery& deliver) {
  return Tracker(clip, setup, plan, strategy, observer, deliver).run();
}

void assist_with_clip(const Clip& clip, const PoseSetup& setup, const Plan& plan, Strategy strategy,
                      runtime::Communicator& communicator) {
  search::Observer observer;
  observer.communicator = &communicator;
  Tracker tracker(clip, setup, plan, strategy, observer, {});
  runtime::assist_with(tracker, communicator);
}

}  // namespace swarmfit::pose::tracking
