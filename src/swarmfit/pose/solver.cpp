#include "swarmfit/pose/solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "swarmfit/pose/chunk.hpp"
#include "swarmfit/pose/diagnosis.hpp"
#include "swarmfit/pose/face_list.hpp"
#include "swarmfit/pose/observations.hpp"
#include "swarmfit/pose/result_row.hpp"
#include "swarmfit/pose/track.hpp"

namespace swarmfit {
namespace {

constexpr std::size_t kSampleSize = 16;

class PoseSolver final : public Solver {
 public:
  PoseSolver(std::unique_ptr<LandmarkSource> source, const Model& model, PoseOptions options,
             const Settings& settings, FitListener listener)
      : settings_(settings), listener_(std::move(listener)) {
    const std::string name = source->name();
    const int points = source->points();
    options.normalized = options.normalized || source->normalized();

    Faces sample;
    source->read(kSampleSize, sample);
    setup_ = set_up_pose(model, options, points, name, sample);
    check_units(sample, options.normalized, name);
    assumptions_ = camera_assumptions(options.camera, setup_, sample, name);
    source_ = std::make_unique<FaceList>(name, points, std::move(sample), std::move(source));
    setup_.problem.rows = source_->expected_faces();
    plan_ = resolve(settings_, setup_.defaults(), setup_.problem);
  }

  [[nodiscard]] const Settings& settings() const override { return settings_; }
  [[nodiscard]] const Plan& plan() const override { return plan_; }
  [[nodiscard]] const PoseOptions& options() const { return setup_.options; }

  std::vector<double> sample_rows(std::size_t most) override {
    Faces faces;
    source_->read(most, faces);
    RowPacker packer(setup_);
    std::vector<double> row(setup_.problem.form.row_size());
    std::vector<double> rows;
    for (std::size_t face = 0; face < faces.ids.size(); ++face) {
      if (is_solved(packer.pack(faces, face, row))) rows.insert(rows.end(), row.begin(), row.end());
    }
    return rows;
  }

  Outcome solve(ResultSink& sink, const Observer& observer) override {
    if (observer.warn) std::ranges::for_each(assumptions_, observer.warn);
    Census census;
    const bool tracks = setup_.options.track;
    const Delivery deliver = [&](const Faces& faces, const ResultRows& results,
                                 const std::vector<Status>& statuses) {
      if (tracks) {
        sink.write(with_track_cells(results, faces));
      } else {
        sink.write(results);
      }
      if (listener_) listener_(setup_, faces, results);
      census.add(faces, statuses);
    };
    Outcome outcome =
        tracks ? solve_clip(sink, observer, deliver) : solve_stills(sink, observer, deliver);
    outcome.rows = census.rows;
    outcome.unsolved = census.unsolved;
    if (observer.warn && !outcome.interrupted) comment(census, observer);
    return outcome;
  }

 private:
  struct Census {
    std::size_t rows = 0;
    std::size_t unsolved = 0;
    std::size_t poor = 0;
    Faces poor_sample;

    void add(const Faces& faces, const std::vector<Status>& statuses) {
      rows += statuses.size();
      for (std::size_t face = 0; face < statuses.size(); ++face) {
        unsolved += is_solved(statuses[face]) ? 0 : 1;
        if (statuses[face] != Status::poor_fit) continue;
        if (poor++ < kSampleSize) append_faces(faces, face, face + 1, poor_sample);
      }
    }
  };

  Outcome solve_stills(ResultSink& sink, const Observer& observer, const Delivery& deliver) {
    ChunkSolver solver(setup_, plan_, settings_.swarm.strategy, observer);
    sink.begin(pose_columns(setup_));
    Faces faces;
    bool complete = false;
    for (std::size_t done = 0;; done += faces.ids.size()) {
      source_->read(solver.engine().backend().capacity(), faces);
      complete = faces.ids.empty();
      if (complete || !solver.solve(faces, done)) break;
      deliver(faces, solver.results(), solver.statuses());
    }
    Outcome outcome = solver.engine().outcome();
    outcome.interrupted = outcome.interrupted || !complete;
    return outcome;
  }

  Outcome solve_clip(ResultSink& sink, const Observer& observer, const Delivery& deliver) {
    const Clip clip = read_clip(*source_, observer);
    sink.begin(track_columns(setup_));
    return track_clip(clip, setup_, plan_, settings_.swarm.strategy, observer, deliver);
  }

  void comment(const Census& census, const Observer& observer) const {
    if (census.poor == 0 || 4 * census.poor < census.rows) return;
    const std::string cause = explain_poor_fits(setup_, census.poor_sample);
    observer.warn(fmt::format(
        "{}: {} of {} faces fit poorly: {}", source_->name(), census.poor, census.rows,
        cause.empty() ? "check the order of the landmarks, the camera and the bounds" : cause));
  }

  std::vector<std::string> assumptions_;
  Settings settings_;
  FitListener listener_;
  PoseSetup setup_;
  std::unique_ptr<LandmarkSource> source_;
  Plan plan_;
};

}  // namespace

std::unique_ptr<Solver> make_pose_solver(std::unique_ptr<LandmarkSource> source, const Model& model,
                                         PoseOptions& options, const Settings& settings,
                                         FitListener listener) {
  auto solver = std::make_unique<PoseSolver>(std::move(source), model, options, settings,
                                             std::move(listener));
  options = solver->options();
  return solver;
}

}  // namespace swarmfit
