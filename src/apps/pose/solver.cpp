#include "apps/pose/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "apps/pose/diagnosis.hpp"
#include "apps/pose/face_list.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/results.hpp"
#include "apps/pose/stills.hpp"
#include "apps/pose/tracking/live.hpp"
#include "apps/pose/tracking/tracker.hpp"
#include "search/resolve.hpp"

namespace swarmfit::pose {
namespace {

constexpr std::size_t kSampleSize = 16;

class PoseSolver final : public search::Solver {
 public:
  PoseSolver(std::unique_ptr<LandmarkSource> source, const Model& model, PoseOptions& options,
             const Settings& settings, FaceListener listener, readers::LandmarkFormat format)
      : settings_(settings), listener_(std::move(listener)), source_(std::move(source)) {
    const std::string& name = source_->name();
    const Faces sample = source_->peek(options.live ? 1 : kSampleSize);
    follow_format(*source_, options);
    if (options.live) live_.emplace(tracking::LiveJob{name, model, options, format, settings});
    setup_ = set_up_pose(model, options, source_->points(), name, sample);
    if (!live_) check_units(sample, options.normalized, name);
    assumptions_ = camera_assumptions(options.camera, setup_, sample, name);
    options = setup_.options;
    setup_.problem.rows = live_ ? 1 : std::max<std::size_t>(source_->expected_faces(), 1);
    plan_ = search::resolve(settings_, setup_.defaults(), setup_.problem);
  }

  [[nodiscard]] const Settings& settings() const override { return settings_; }
  [[nodiscard]] const Plan& plan() const override { return plan_; }
  [[nodiscard]] std::size_t known_rows() const override {
    return source_->is_counted() ? source_->expected_faces() : 0;
  }

  std::vector<double> sample_rows(std::size_t most) override {
    Faces faces;
    source_->read(most, faces);
    std::vector<double> row(setup_.problem.form.row_size());
    std::vector<double> rows;
    for (std::size_t face = 0; face < faces.ids.size(); ++face) {
      if (is_solved(pack_face(setup_, faces, face, row).status))
        rows.insert(rows.end(), row.begin(), row.end());
    }
    return rows;
  }

  search::Outcome solve(ResultSink& sink, const runtime::Context& context) override {
    const runtime::Observer& observer = context.observer;
    if (observer.warn) std::ranges::for_each(assumptions_, observer.warn);
    Census census;
    const Delivery deliver = [&](const GetFaces& faces, const Table& results,
                                 const std::vector<Status>& statuses) {
      sink.write(results);
      if (listener_) listener_(setup(), faces(), results);
      census.add(faces, statuses);
    };
    const Table columns = pose_results(setup_);
    if (context.checkpoint != nullptr) {
      context.checkpoint->import_version1(
          {.plan = plan_, .columns = without_doubts(columns), .is_clip = setup_.options.track});
    }
    sink.begin(columns);
    search::Outcome outcome = run(context, deliver);
    outcome.rows = census.rows;
    outcome.unsolved = census.unsolved;
    if (observer.warn && !outcome.interrupted) comment(census, observer);
    return outcome;
  }

  void assist(runtime::Communicator& communicator) override {
    run({{}, nullptr, &communicator}, {});
  }

 private:
  [[nodiscard]] const PoseSetup& setup() const { return live_ ? live_->setup() : setup_; }

  search::Outcome run(const runtime::Context& context, const Delivery& deliver) {
    const Strategy strategy = settings_.swarm.strategy;
    if (live_) return tracking::track_live(*source_, *live_, context, deliver);
    if (!setup_.options.track)
      return solve_stills(*source_, setup_, plan_, strategy, context, deliver);
    const tracking::Clip clip = tracking::read_clip(*source_, context);
    return tracking::track_clip(clip, setup_, plan_, strategy, context, deliver);
  }

  struct Census {
    std::size_t rows = 0;
    std::size_t unsolved = 0;
    std::size_t poor = 0;
    Faces poor_sample;

    void add(const GetFaces& faces, const std::vector<Status>& statuses) {
      rows += statuses.size();
      for (std::size_t face = 0; face < statuses.size(); ++face) {
        unsolved += is_solved(statuses[face]) ? 0 : 1;
        if (statuses[face] != Status::poor_fit) continue;
        if (poor++ < kSampleSize) append_faces(faces(), face, face + 1, poor_sample);
      }
    }
  };

  void comment(const Census& census, const runtime::Observer& observer) const {
    if (census.poor == 0 || 4 * census.poor < census.rows) return;
    const std::string cause = explain_poor_fits(setup(), census.poor_sample);
    observer.warn(fmt::format(
        "{}: {} of {} faces fit poorly: {}", source_->name(), census.poor, census.rows,
        cause.empty() ? "check the order of the landmarks, the camera and the bounds" : cause));
  }

  std::vector<std::string> assumptions_;
  Settings settings_;
  FaceListener listener_;
  PoseSetup setup_;
  std::unique_ptr<LandmarkSource> source_;
  Plan plan_;
  std::optional<tracking::LiveTracker> live_;
};

}  // namespace

std::unique_ptr<search::Solver> make_pose_solver(std::unique_ptr<LandmarkSource> source,
                                                 const Model& model, PoseOptions& options,
                                                 const Settings& settings, FaceListener listener,
                                                 readers::LandmarkFormat format) {
  return std::make_unique<PoseSolver>(std::move(source), model, options, settings,
                                      std::move(listener), format);
}

}  // namespace swarmfit::pose
