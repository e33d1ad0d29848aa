// Every frame is searched by itself, with nothing carried over from the one before. So a cut or a
// lost frame leaves nothing to recover from, and a device can take all frames at once.
#include "swarmfit/pose/track.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "swarmfit/core/stopwatch.hpp"
#include "swarmfit/pose/chunk.hpp"
#include "swarmfit/pose/face_list.hpp"
#include "swarmfit/pose/track_filter.hpp"
#include "swarmfit/pose/track_identity.hpp"
#include "swarmfit/pose/track_poses.hpp"

namespace swarmfit {
namespace {

// A long track is finished in blocks, each searched with a margin for the filter to draw on.
// The size is the same on every machine, because the results depend on it.
constexpr std::size_t kBlockFrames = 4096;

// At least the frames of a track with their margins.
std::size_t searches_for(const Track& track) {
  return track.rows.size() + 2 * kFilterReach * (track.rows.size() / kBlockFrames);
}

class Tracker {
 public:
  Tracker(const Clip& clip, const PoseSetup& setup, Plan plan, Strategy strategy,
          const Observer& observer, const Delivery& deliver)
      : clip_(clip),
        setup_(setup),
        plan_(std::move(plan)),
        strategy_(strategy),
        observer_(observer),
        output_(setup, clip.faces, deliver) {
    plan_.interrupt = observer.interrupt;
    for (const Track& track : clip.tracks) searches_ += track.sample.size() + searches_for(track);
    // An engine knows only its own pass, and not the share of the whole.
    pass_observer_ = {.interrupt = observer.interrupt,
                      .progress = [this](double) { report(); },
                      .warn = observer.warn,
                      .trace = observer.trace};
  }

  Outcome run() {
    const std::vector<FrameFit> samples = search_samples();
    pass_observer_.trace = nullptr;
    std::span rest(samples);
    for (const Track& track : clip_.tracks) {
      if (plan_.interrupted()) break;
      follow(track, identify(rest.first(track.sample.size())));
      rest = rest.subspan(track.sample.size());
    }
    output_.flush(true);
    outcome_.interrupted = plan_.interrupted();
    outcome_.timing.total_ms = watch_.milliseconds();
    if (!outcome_.interrupted && observer_.progress) observer_.progress(1);
    return outcome_;
  }

 private:
  std::vector<FrameFit> search_samples() {
    std::vector<std::size_t> rows;
    for (const Track& track : clip_.tracks) {
      rows.insert(rows.end(), track.sample.begin(), track.sample.end());
    }
    ChunkSolver solver = begin_pass(setup_, rows.size());
    std::vector<FrameFit> fits = search(solver, rows);
    end_pass(solver);
    return fits;
  }

  Person identify(std::span<const FrameFit> sample) {
    const HostPhase phase(outcome_.timing.polish_ms);
    const Identity identity = estimate_identity(setup_, clip_.faces, sample);
    return {setup_, identity, personal_setup(setup_, identity)};
  }

  void follow(const Track& track, const Person& person) {
    const std::span rows(track.rows);
    ChunkSolver solver = begin_pass(person.setup, searches_for(track));
    for (std::size_t first = 0; first < rows.size(); first += kBlockFrames) {
      const std::size_t last = std::min(first + kBlockFrames, rows.size());
      const std::size_t begin = first - std::min(first, kFilterReach);
      const std::size_t end = std::min(last + kFilterReach, rows.size());
      std::vector<FrameFit> fits = search(solver, rows.subspan(begin, end - begin));
      {
        const HostPhase phase(outcome_.timing.polish_ms);
        smooth_poses(person, clip_.faces, plan_, fits);
      }
      if (plan_.interrupted()) break;
      for (std::size_t i = first; i < last; ++i) output_.add(std::move(fits[i - begin]));
      output_.flush();
    }
    end_pass(solver);
  }

  ChunkSolver begin_pass(const PoseSetup& setup, std::size_t rows) {
    Plan plan = plan_;
    plan.problem = setup.problem;
    plan.problem.rows = std::max<std::size_t>(rows, 1);
    if (plan.seconds) {
      constexpr double kLeastSeconds = 1e-6;
      const double left = *plan.seconds - watch_.milliseconds() / 1e3;
      const double share = static_cast<double>(rows) / static_cast<double>(searches_ - done_ + 1);
      plan.seconds = std::max(left * share, kLeastSeconds);
    }
    pass_start_ = done_;
    return {setup, plan, strategy_, pass_observer_};
  }

  // An interrupt leaves fewer fits than rows.
  std::vector<FrameFit> search(ChunkSolver& solver, std::span<const std::size_t> rows) {
    std::vector<FrameFit> fits;
    Faces faces;
    while (!rows.empty() && !plan_.interrupted()) {
      const std::span chunk =
          rows.first(std::min(rows.size(), solver.engine().backend().capacity()));
      faces.clear();
      for (const std::size_t row : chunk) append_faces(clip_.faces, row, row + 1, faces);
      if (!solver.solve(faces, done_ - pass_start_)) break;
      for (std::size_t i = 0; i < chunk.size(); ++i) {
        const std::span<const double> record = solver.record(i);
        fits.push_back({chunk[i], solver.statuses()[i], {record.begin(), record.end()}});
      }
      done_ += chunk.size();
      rows = rows.subspan(chunk.size());
    }
    return fits;
  }

  void end_pass(ChunkSolver& solver) {
    const Outcome pass = solver.engine().outcome();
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
  const Observer& observer_;
  Observer pass_observer_;
  TrackOutput output_;
  Outcome outcome_;
  std::size_t searches_ = 0;  // frames to search, over all passes
  std::size_t done_ = 0;
  std::size_t pass_start_ = 0;
};

}  // namespace

Outcome track_clip(const Clip& clip, const PoseSetup& setup, const Plan& plan, Strategy strategy,
                   const Observer& observer, const Delivery& deliver) {
  return Tracker(clip, setup, plan, strategy, observer, deliver).run();
}

}  // namespace swarmfit
