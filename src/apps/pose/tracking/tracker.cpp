// Every frame is searched by itself, with nothing carried over from the one before. So a cut or a
// lost frame leaves nothing to recover from, and a device can take all frames at once.
#include "apps/pose/tracking/tracker.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "apps/pose/chunk.hpp"
#include "apps/pose/tracking/filter.hpp"
#include "apps/pose/tracking/person.hpp"
#include "base/stopwatch.hpp"
#include "runtime/pipeline.hpp"

namespace swarmfit::pose::tracking {
namespace {

// A long track is finished in blocks, each searched with a margin for the filter to draw on.
// The size is the same on every machine, because the results depend on it.
constexpr std::size_t kBlockFrames = 4096;
constexpr std::size_t kRowsPerDelivery = 4096;

// At least the frames of a track with their margins.
std::size_t searches_for(const Track& track) {
  return track.rows.size() + 2 * kFilterReach * (track.rows.size() / kBlockFrames);
}

struct Block {
  std::size_t track = 0;
  std::size_t first = 0;     // of the track's frames
  std::size_t searched = 0;  // frames in the track's earlier blocks, with their margins
  std::size_t sample = 0;    // where the track's own start among all the samples

  void serialize(auto& archive) { archive(track, first, searched, sample); }
};

// Its chunks are the blocks of each track in turn. The work inside a block is not saved.
class Tracker final : public runtime::ChunkedJob<Block> {
 public:
  Tracker(const Clip& clip, const PoseSetup& setup, Plan plan, Strategy strategy,
          const runtime::Context& context, const Delivery& deliver)
      : clip_(clip),
        setup_(setup),
        plan_(std::move(plan)),
        strategy_(strategy),
        context_(context),
        pass_context_(context),
        deliver_(deliver) {
    plan_.interrupt = context.observer.interrupt;
    for (const Track& track : clip.tracks) searches_ += track.sample.size() + searches_for(track);
    // A solver knows only its own pass, and not the share of the whole.
    pass_context_.observer.progress = [this](double) { report(); };
    samples_ = search_samples();
    pass_context_.observer.trace = nullptr;
  }

  search::Outcome run() {
    if (!plan_.interrupted())
      runtime::Pipeline(*this, context_, kBlockFrames, searches_).run(Table());
    if (person_solver_) end_pass(*person_solver_);
    flush(true);
    outcome_.interrupted = plan_.interrupted();
    outcome_.timing.total_ms = watch_.milliseconds();
    if (!outcome_.interrupted && context_.observer.progress) context_.observer.progress(1);
    return outcome_;
  }

  bool read(std::size_t /*most*/, Block& block) override {
    if (next_.track == clip_.tracks.size()) return false;
    block = next_;
    const Track& track = clip_.tracks[block.track];
    next_.first += kBlockFrames;
    next_.searched += with_margins(block).size();
    if (next_.first >= track.rows.size()) {
      next_ = {.track = block.track + 1, .sample = block.sample + track.sample.size()};
    }
    return true;
  }

  runtime::Piece solve(Block& block) override {
    if (!person_ || block.track != person_track_) meet(block);
    std::vector<FrameFit> fits =
        search(person_solver_.value(), with_margins(block), block.searched);
    const HostPhase phase(outcome_.timing.polish_ms);
    smooth_poses(person_.value(), clip_.faces, plan_, fits);
    runtime::Piece piece;
    if (plan_.interrupted()) return piece;
    const std::span own = std::span(fits).subspan(std::min(block.first, kFilterReach));
    for (const FrameFit& fit : own.first(std::min(own.size(), kBlockFrames))) {
      piece.statuses.push_back(fit.status);
      piece.records.insert(piece.records.end(), fit.record.begin(), fit.record.end());
      // The record of a frame that was not solved is shorter.
      piece.records.resize(piece.size() * plan_.problem.record_size());
    }
    return piece;
  }

  void write(Block& block, const runtime::Piece& piece) override {
    const std::size_t size = piece.records.size() / piece.size();
    for (std::size_t i = 0; i < piece.size(); ++i) {
      const double* record = &piece.records[i * size];
      const std::size_t row = clip_.tracks[block.track].rows[block.first + i];
      waiting_.emplace(row, FrameFit{row, piece.statuses[i], {record, record + size}});
    }
    flush(false);
    delivered_ += with_margins(block).size();
    done_ = samples_.size() + delivered_;
  }

 private:
  [[nodiscard]] std::span<const std::size_t> with_margins(const Block& block) const {
    const std::span rows(clip_.tracks[block.track].rows);
    const std::size_t begin = block.first - std::min(block.first, kFilterReach);
    const std::size_t end = std::min(block.first + kBlockFrames + kFilterReach, rows.size());
    return rows.subspan(begin, end - begin);
  }

  std::vector<FrameFit> search_samples() {
    std::vector<std::size_t> rows;
    for (const Track& track : clip_.tracks) {
      rows.insert(rows.end(), track.sample.begin(), track.sample.end());
    }
    ChunkSolver solver(setup_, plan_for(setup_, rows.size()), strategy_, pass_context_);
    std::vector<FrameFit> fits = search(solver, rows, 0);
    end_pass(solver);
    return fits;
  }

  // Turns to another person.
  void meet(const Block& block) {
    if (person_solver_) end_pass(*person_solver_);
    person_solver_.reset();
    const Track& track = clip_.tracks[block.track];
    {
      const HostPhase phase(outcome_.timing.polish_ms);
      const Identity identity = estimate_identity(
          setup_, clip_.faces, std::span(samples_).subspan(block.sample, track.sample.size()));
      person_.emplace(Person{setup_, identity, personal_setup(setup_, identity)});
    }
    person_track_ = block.track;
    person_solver_.emplace(person_->setup, plan_for(person_->setup, searches_for(track)), strategy_,
                           pass_context_);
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
      const std::span chunk = rows.first(std::min(rows.size(), solver.capacity()));
      faces.clear();
      for (const std::size_t row : chunk) append_faces(clip_.faces, row, row + 1, faces);
      if (!solver.search(faces, first_number + fits.size(), false)) break;
      for (std::size_t i = 0; i < chunk.size(); ++i) {
        const std::span<const double> record = solver.best(i);
        fits.push_back({chunk[i], solver.status(i), {record.begin(), record.end()}});
      }
      done_ += chunk.size();
      rows = rows.subspan(chunk.size());
    }
    return fits;
  }

  // Frames are finished person by person, but leave in the order of the file. This delivers those
  // that have no unfinished row before them, or `all` that wait.
  void flush(bool all) {
    const auto has_next = [&] {
      return !waiting_.empty() && (all || waiting_.begin()->first == next_row_);
    };
    while (has_next()) {
      Faces faces;
      std::vector<double> records;
      std::vector<Status> statuses;
      for (; statuses.size() < kRowsPerDelivery && has_next(); waiting_.erase(waiting_.begin())) {
        const FrameFit& fit = waiting_.begin()->second;
        append_faces(clip_.faces, fit.row, fit.row + 1, faces);
        statuses.push_back(fit.status);
        records.insert(records.end(), fit.record.begin(), fit.record.end());
        records.resize(statuses.size() * setup_.problem.record_size());
        next_row_ = fit.row + 1;
      }
      backends::Executor host;
      std::vector<Sighting> sightings = pack_faces(setup_, faces, host).sightings;
      for (std::size_t i = 0; i < statuses.size(); ++i) sightings[i].status = statuses[i];
      const FittedFaces fitted{
          .faces = &faces, .sightings = sightings.data(), .are_judged = true, .records = records};
      const Table results = pose_results(setup_, fitted, host, statuses);
      deliver_([&]() -> const Faces& { return faces; }, results, statuses);
    }
  }

  void end_pass(ChunkSolver& solver) {
    const search::Outcome pass = solver.outcome();
    outcome_.device = pass.device;
    outcome_.timing.add_phases(pass.timing);
  }

  void report() const {
    if (context_.observer.progress) {
      context_.observer.progress(static_cast<double>(done_) / static_cast<double>(searches_));
    }
  }

  Stopwatch watch_;
  const Clip& clip_;
  const PoseSetup& setup_;
  Plan plan_;
  Strategy strategy_;
  const runtime::Context& context_;
  runtime::Context pass_context_;
  const Delivery& deliver_;
  std::map<std::size_t, FrameFit> waiting_;  // finished frames, by their rows
  std::size_t next_row_ = 0;
  search::Outcome outcome_;
  std::size_t searches_ = 0;  // frames to search, over all passes
  std::size_t done_ = 0;
  std::size_t delivered_ = 0;
  std::vector<FrameFit> samples_;
  Block next_;
  std::size_t person_track_ = 0;
  std::optional<Person> person_;
  std::optional<ChunkSolver> person_solver_;
};

}  // namespace

search::Outcome track_clip(const Clip& clip, const PoseSetup& setup, const Plan& plan,
                           Strategy strategy, const runtime::Context& context,
                           const Delivery& deliver) {
  Tracker tracker(clip, setup, plan, strategy, context, deliver);
  if (deliver) return tracker.run();
  runtime::serve_chunks(tracker, *context.communicator);
  return {};
}

}  // namespace swarmfit::pose::tracking
