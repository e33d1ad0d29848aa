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
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "runtime/pipeline.hpp"

namespace swarmfit::pose::tracking {
namespace {

// A long track is finished in blocks, each searched with a margin for the filter to draw on.
// The size is the same on every machine, because the results depend on it.
constexpr std::size_t kBlockFrames = 4096;
constexpr std::size_t kRowsPerDelivery = 4096;
// Up to this, a pass of its own on the device would cost a person more than their frames do.
constexpr std::size_t kShortTrackFrames = 256;

// At least the frames of a track with their margins.
std::size_t searches_for(const Track& track) {
  return track.rows.size() + 2 * kFilterReach * (track.rows.size() / kBlockFrames);
}

// A part of a long track, or several short ones.
struct Block {
  std::size_t track = 0;
  std::size_t short_tracks = 0;
  std::size_t first = 0;     // of the track's frames
  std::size_t searched = 0;  // frames in the track's earlier blocks, with their margins
  std::size_t batched = 0;   // frames of earlier short tracks
  std::size_t sample = 0;    // where the track's own start among all the samples

  void serialize(auto& archive) { archive(track, short_tracks, first, searched, batched, sample); }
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
    for (const Track& track : clip.tracks) {
      searches_ += searches_for(track) + (is_short(track) ? 0 : track.sample.size());
      batched_ += is_short(track) ? track.rows.size() : 0;
    }
    // A solver knows only its own pass, and not the share of the whole.
    pass_context_.observer.progress = [this](double) { report(); };
    samples_ = search_samples();
    if (!samples_.empty()) pass_context_.observer.trace = nullptr;
  }

  search::Outcome run() {
    if (!plan_.interrupted())
      runtime::Pipeline(*this, context_, kBlockFrames, searches_).run(Table());
    if (person_solver_) end_pass(*person_solver_);
    if (batch_solver_) end_pass(*batch_solver_);
    flush(true);
    outcome_.interrupted = plan_.interrupted();
    outcome_.timing.total_ms = watch_.milliseconds();
    if (!outcome_.interrupted && context_.observer.progress) context_.observer.progress(1);
    return outcome_;
  }

  bool read(std::size_t most, Block& block) override {
    block = next_;
    if (next_.track == clip_.tracks.size()) return false;
    for (; next_.track < clip_.tracks.size() && is_short(clip_.tracks[next_.track]);
         ++next_.track) {
      const std::size_t frames = next_.batched + clip_.tracks[next_.track].rows.size();
      if (block.short_tracks > 0 && frames - block.batched > most) break;
      next_.batched = frames;
      ++block.short_tracks;
    }
    if (block.short_tracks > 0) return true;
    const Track& track = clip_.tracks[block.track];
    next_.first += kBlockFrames;
    next_.searched += with_margins(block).size();
    if (next_.first >= track.rows.size()) {
      next_ = {.track = block.track + 1,
               .batched = block.batched,
               .sample = block.sample + track.sample.size()};
    }
    return true;
  }

  runtime::Piece solve(Block& block) override {
    const std::vector<FrameFit> fits =
        block.short_tracks > 0 ? solve_short(block) : solve_long(block);
    runtime::Piece piece;
    if (plan_.interrupted()) return piece;
    for (const FrameFit& fit : fits) {
      piece.statuses.push_back(fit.status);
      piece.records.insert(piece.records.end(), fit.record.begin(), fit.record.end());
      // The record of a frame that was not solved is shorter.
      piece.records.resize(piece.size() * record_size(setup_.polish.modes));
    }
    return piece;
  }

  void write(Block& block, const runtime::Piece& piece) override {
    if (block.track == clip_.tracks.size()) return;
    const std::vector<std::size_t> rows = rows_of(block);
    std::vector<FrameFit> fits = fits_in(piece, rows);
    if (context_.checkpoint != nullptr && !belong_to_their_rows(fits, rows.size())) {
      fits = fits_in(solve(block), rows);
    }
    for (FrameFit& fit : fits) waiting_.emplace(fit.row, std::move(fit));
    flush(false);
    delivered_ += block.short_tracks > 0 ? rows.size() : with_margins(block).size();
    done_ = samples_.size() + delivered_;
  }

 private:
  // The host's polish has no budget, and starts from angles alone.
  [[nodiscard]] bool is_short(const Track& track) const {
    return track.rows.size() <= kShortTrackFrames && plan_.polish && !plan_.evaluations &&
           !setup_.searches_all();
  }

  [[nodiscard]] std::vector<std::size_t> rows_of(const Block& block) const {
    std::vector<std::size_t> rows;
    for (const Track& track :
         std::span(clip_.tracks)
             .subspan(block.track, std::max<std::size_t>(block.short_tracks, 1))) {
      const std::span rest = std::span(track.rows).subspan(block.first);
      std::ranges::copy(rest.first(std::min(rest.size(), kBlockFrames)), std::back_inserter(rows));
    }
    return rows;
  }

  [[nodiscard]] std::vector<FrameFit> fits_in(const runtime::Piece& piece,
                                              std::span<const std::size_t> rows) const {
    std::vector<FrameFit> fits;
    for (std::size_t i = 0; i < std::min(piece.size(), rows.size()); ++i) {
      const double* record = &piece.records[i * (piece.records.size() / piece.size())];
      fits.push_back(
          {rows[i], piece.statuses[i], {record, record + record_size(setup_.polish.modes)}});
    }
    return fits;
  }

  // An earlier release may have saved them, which told people apart and counted lost frames in
  // another way.
  [[nodiscard]] bool belong_to_their_rows(std::span<const FrameFit> fits, std::size_t rows) const {
    std::vector<double> row(setup_.problem.form.row_size());
    return fits.size() == rows && std::ranges::all_of(fits, [&](const FrameFit& fit) {
             if (!is_solved(fit.status))
               return !is_solved(pack_face(setup_, clip_.faces, fit.row, row).status);
             return is_solved(
                        pack_as_fitted(setup_, clip_.faces, fit.row, fit.record, row).status) &&
                    !misses_more_than_it_says(setup_, row, fit.record);
           });
  }

  std::vector<FrameFit> solve_long(const Block& block) {
    if (!person_ || block.track != person_track_) meet(block);
    std::vector<FrameFit> fits =
        search(person_solver_.value(), with_margins(block), block.searched);
    const HostPhase phase(outcome_.timing.polish_ms);
    smooth_poses(person_.value(), clip_.faces, plan_, fits);
    if (plan_.interrupted()) return {};
    fits.erase(fits.begin(),
               fits.begin() + static_cast<std::ptrdiff_t>(std::min(block.first, kFilterReach)));
    fits.resize(std::min(fits.size(), kBlockFrames));
    return fits;
  }

  // The device searches all their frames as one batch, and then each thread takes whole tracks.
  std::vector<FrameFit> solve_short(const Block& block) {
    if (!batch_solver_)
      batch_solver_.emplace(setup_, plan_for(setup_, batched_), strategy_, pass_context_);
    std::vector<FrameFit> fits = search(*batch_solver_, rows_of(block), block.batched);
    if (plan_.interrupted()) return {};
    const HostPhase phase(outcome_.timing.polish_ms);
    const std::span tracks = std::span(clip_.tracks).subspan(block.track, block.short_tracks);
    std::vector<std::span<FrameFit>> parts;
    std::span<FrameFit> rest = fits;
    for (const Track& track : tracks) {
      parts.push_back(rest.first(track.rows.size()));
      rest = rest.subspan(track.rows.size());
    }
    const int threads = std::min(plan_.threads, static_cast<int>(tracks.size()));
    Plan own = plan_;
    if (threads > 1) own.threads = 1;
    in_parallel(tracks.size(), threads, [&](std::size_t first, std::size_t last) {
      for (std::size_t i = first; i < last && !plan_.interrupted(); ++i) {
        track_on_host(setup_, clip_.faces, own, tracks[i].sample, parts[i]);
      }
    });
    return fits;
  }

  [[nodiscard]] std::span<const std::size_t> with_margins(const Block& block) const {
    const std::span rows(clip_.tracks[block.track].rows);
    const std::size_t begin = block.first - std::min(block.first, kFilterReach);
    const std::size_t end = std::min(block.first + kBlockFrames + kFilterReach, rows.size());
    return rows.subspan(begin, end - begin);
  }

  std::vector<FrameFit> search_samples() {
    std::vector<std::size_t> rows;
    for (const Track& track : clip_.tracks) {
      if (!is_short(track)) rows.insert(rows.end(), track.sample.begin(), track.sample.end());
    }
    if (rows.empty() && batched_ > 0) return {};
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
      person_.emplace(setup_, identity, plan_);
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
      report();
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
      std::vector<Sighting> sightings;
      std::vector<double> row(setup_.problem.form.row_size());
      for (; sightings.size() < kRowsPerDelivery && has_next(); waiting_.erase(waiting_.begin())) {
        const FrameFit& fit = waiting_.begin()->second;
        append_faces(clip_.faces, fit.row, fit.row + 1, faces);
        sightings.push_back(is_solved(fit.status)
                                ? pack_as_fitted(setup_, clip_.faces, fit.row, fit.record, row)
                                : Sighting());
        sightings.back().status = fit.status;
        records.insert(records.end(), fit.record.begin(), fit.record.end());
        next_row_ = fit.row + 1;
      }
      backends::Executor host;
      std::vector<Status> statuses;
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
  std::size_t batched_ = 0;   // those of short tracks
  std::size_t done_ = 0;
  std::size_t delivered_ = 0;
  std::vector<FrameFit> samples_;
  Block next_;
  std::size_t person_track_ = 0;
  std::optional<Person> person_;
  std::optional<ChunkSolver> person_solver_;
  std::optional<ChunkSolver> batch_solver_;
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
