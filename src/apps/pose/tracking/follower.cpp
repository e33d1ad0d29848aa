#include "apps/pose/tracking/follower.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

// A head that turns or moves further between two frames has been cut to.
constexpr double kCutDegrees = 30;
constexpr double kCutRadii = 2;
constexpr double kCutZoom = 1.4;
// So has one whose turn is this much more than some multiple of its recent speed explains.
constexpr double kSuddenDegrees = 4;
constexpr double kSuddenSpeeds = 4;
constexpr double kFirstSpeed = kCutDegrees * kFramesASecond / kSuddenSpeeds;
// A fit that misses by this many times the usual has lost the head, or it is another one.
constexpr double kSuspectMiss = 1.25;
constexpr double kRenewal = 0.2;          // a frame's share in the usual miss and speed
constexpr int kLiveRefitEvaluations = 2;  // at a held pose, the expression is all but linear
constexpr double kLongestPause = 1;       // in seconds, after which it may be someone else
// The identity learns from each of a shot's first frames, and then from ever fewer.
constexpr std::size_t kFramesOfEachPace = 8;
constexpr std::size_t kSlowestPace = 16;
constexpr double kLessonMemory = 0.98;
// The filter takes at least this share of a frame's error for noise.
constexpr double kLeastScatterOfAFrame = 0.1;

PoseOptions searching_rotations(PoseOptions options) {
  options.search = PoseSearch::automatic;
  return options;
}

bool is_a_lesson(std::size_t frame) {
  return frame % std::min(std::bit_floor(frame / kFramesOfEachPace + 1), kSlowestPace) == 0;
}

// A new focal length moves the depth with it, which is no motion. The image's pixels hold still.
Channels units_of(const FrameFit& fit) {
  const double focal = view_of(&fit.record[kParameters]).focal;
  return {focal, focal, 1 / focal, 1, 1, 1};
}

}  // namespace

LiveScene::LiveScene(const Model& model, const PoseOptions& options, int landmarks,
                     const std::string& name, const Faces& sample, Settings settings)
    : setup(set_up_pose(model, options, landmarks, name, sample)),
      by_rotation(set_up_pose(model, searching_rotations(options), landmarks, name, sample)),
      plan(search::resolve(settings, setup.defaults(), setup.problem)),
      solver(setup, plan, settings.swarm.strategy, {}),
      row(by_rotation.problem.form.row_size()) {}

Follower::Shot::Shot(const PoseSetup& setup) : identity(setup, kLessonMemory) {}

LiveFit Follower::follow(const Faces& face, std::size_t number) {
  const double time = face.times[0];
  const bool goes_on = shot_ && time > shot_->time && time < shot_->time + kLongestPause;
  if (!goes_on) shot_.reset();

  Sighting sighting;
  FrameFit fit;
  bool is_followed = shot_ && !is_lost_;
  if (is_followed) {
    const Person& person = shot_->person.value();
    sighting = pack_face(person.setup, face, 0, scene_.row);
    is_followed = sighting.status == Status::ok;
    if (is_followed) fit = polish_from(person, scene_.row, shot_->last);
    is_followed = is_followed && continues(*shot_, fit, time, kSuspectMiss * shot_->usual_miss);
  }
  if (!is_followed) {
    LiveFit alone = search(face, number);
    is_lost_ = alone.sighting.status < Status::at_bound;
    if (is_lost_) return alone;
    if (shot_) {
      const Person& person = shot_->person.value();
      sighting =
          pack_as_fitted(scene_.by_rotation, face, 0, alone.record, scene_.row, &person.setup);
      fit = polish_from(person, scene_.row, alone.record);
    }
    if (!shot_ || !continues(*shot_, fit, time, kSuspectMiss * alone.record[kTypicalMiss])) {
      begin_shot(face, alone);
      return alone;
    }
  }
  advance(shot_.value(), fit, time);
  sighting.status = fit.status;
  return {sighting, std::move(fit.record), fit.has_twin ? Doubt::twin : Doubt::none};
}

LiveFit Follower::search(const Faces& face, std::size_t number) {
  ChunkSolver& solver = scene_.solver;
  solver.search(face, number, false);
  LiveFit alone{
      solver.sighting(0), {solver.best(0).begin(), solver.best(0).end()}, solver.doubt(0)};
  alone.sighting.status = solver.status(0);
  return alone;
}

// The first frame's result is its own, but the filters start from it.
void Follower::begin_shot(const Faces& face, const LiveFit& alone) {
  const PoseSetup& setup = scene_.by_rotation;
  Shot& shot = shot_.emplace(setup);
  Identity own{shared_parameters(setup), {}, {}};
  for (const int parameter : own.parameters)
    own.values.push_back(alone.record[kParameters + parameter]);
  own.covariance.resize(own.values.size() * own.values.size());
  const Person& person = shot.person.emplace(setup, std::move(own), scene_.plan);
  pack_as_fitted(setup, face, 0, alone.record, scene_.row);
  FrameFit fit{0, alone.sighting.status, personal_record(alone.record, person.identity)};
  advance(shot, fit, face.times[0]);
}

bool Follower::continues(const Shot& shot, const FrameFit& fit, double time,
                         double most_miss) const {
  // Few landmarks miss by too varied amounts to tell anything.
  const bool misses_more = !scene_.setup.is_sparse() && fit.record[kTypicalMiss] > most_miss;
  if (!fit.is_trusted() || misses_more) return false;
  const View<double> now = view_of(&fit.record[kParameters]);
  const View<double> before = view_of(&shot.last[kParameters]);
  const double most_turn =
      kSuddenDegrees + kSuddenSpeeds * shot.usual_speed.value_or(kFirstSpeed) * (time - shot.time);
  const Vector3<double> move{now.translation.x - before.translation.x,
                             now.translation.y - before.translation.y, 0};
  const double zoom = now.focal / now.translation.z * before.translation.z / before.focal;
  return degrees_between(now.rotation, before.rotation) < std::min(most_turn, kCutDegrees) &&
         dot(move, move) < square(kCutRadii * scene_.setup.model_radius) &&
         std::max(zoom, 1 / zoom) < kCutZoom;
}

void Follower::advance(Shot& shot, FrameFit& fit, double time) {
  const Person& person = shot.person.value();
  const double miss = fit.record[kTypicalMiss];
  const bool learns = is_a_lesson(shot.frames);
  if (learns) {
    const FrameProblem problem(person.job, scene_.row, full_record(fit.record, person.identity),
                               person.identity.parameters);
    const Matrix swept = problem.eliminate_own();
    shot.measured = measure(person.identity, problem, swept, fit);
    shot.identity.add(problem, swept);
  }
  shot.usual_miss = shot.frames == 0 ? miss : std::lerp(shot.usual_miss, miss, kRenewal);

  // Between lessons, the variances are taken to change as those of the angles do.
  const double spread = square(fit.record[kDeviations]) + square(fit.record[kPitchDeviation]) +
                        square(fit.record[kRollDeviation]);
  if (learns) shot.measured_spread = spread;
  Frame frame = shot.measured;
  for (double& variance : frame.variance) variance *= spread / shot.measured_spread;
  frame.value = channels_of(fit);
  const Channels units = units_of(fit);
  const double scatter = std::max(shot.identity.scatter(), kLeastScatterOfAFrame);
  for (int i = 0; i < kChannels; ++i) {
    if (!(frame.variance[i] > 0)) continue;
    double value = frame.value[i] * units[i];
    if (i >= kYaw) value = shot.angles[i] += std::remainder(value - shot.angles[i], 360);
    const Reading reading{time * kFramesASecond, value,
                          scatter * frame.variance[i] * square(units[i])};
    const Reading result = shot.filters[i].update(reading);
    frame.value[i] += (result.value - value) / units[i];
    frame.variance_left[i] = 1 - scatter * (1 - result.variance / reading.variance);
    frame.smoothed = shot.frames > 0;
  }
  if (shot.frames > 0) {
    const double turn = degrees_between(view_of(&fit.record[kParameters]).rotation,
                                        view_of(&shot.last[kParameters]).rotation);
    shot.usual_speed =
        std::lerp(shot.usual_speed.value_or(kFirstSpeed), turn / (time - shot.time), kRenewal);
  }
  shot.last = fit.record;
  shot.time = time;
  ++shot.frames;
  settle(person, scene_.row, frame, kLiveRefitEvaluations, fit);
  if (learns)
    shot.person.emplace(scene_.by_rotation, shot.identity.solve(shot.identity.scatter()),
                        scene_.plan);
}

}  // namespace swarmfit::pose::tracking
