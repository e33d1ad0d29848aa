// The public `Tracker`: a live pose job whose caller brings the landmarks.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/jobs.hpp"
#include "apps/pose/diagnosis.hpp"
#include "apps/pose/job.hpp"
#include "apps/pose/layouts.hpp"
#include "apps/pose/readers/landmark_formats.hpp"

namespace swarmfit {
namespace {

pose::tracking::LiveJob live_job_of(const Options& options) {
  if (!options.checkpoint.empty() || options.on_gpu) {
    throw InputError("options: a tracker takes neither a checkpoint nor on_gpu");
  }
  std::vector<Setting> keys = options.keys;
  for (const Setting& setting : keys) {
    if (setting.key != "pose.landmarks" && setting.key != "pose.confidence") continue;
    throw InputError(
        fmt::format("options: {}: a tracker gets these with each update", setting.key));
  }
  keys.emplace_back("pose.landmarks", "example");
  const job::Job job = job_of({}, keys);
  return dynamic_cast<pose::PoseJob&>(*job.kind).without_landmarks(
      job.settings, options.warn ? options.warn : [](const std::string&) {});
}

void take_row(const Table& row, Results& results) {
  const bool has_names = results.columns.size() == row.columns().size();
  if (!has_names) results = {};
  results.rows = 1;
  results.texts.clear();
  results.numbers.clear();
  for (const Column& column : row.columns()) {
    if (!has_names) {
      results.columns.push_back(column.name);
      results.is_text.push_back(column.is_text());
    }
    column.is_text() ? results.texts.push_back(column.texts[0])
                     : results.numbers.push_back(column.numbers[0]);
  }
}

}  // namespace

struct Tracker::State {
  explicit State(const pose::tracking::LiveJob& job) : tracker(job) {
    const bool has_five = job.options.five_points == pose::FivePoints::dlib;
    tracker.set_up(has_five ? pose::kFive : static_cast<int>(job.model.points.size()));
  }

  pose::tracking::LiveTracker tracker;
  pose::Faces face;
  std::size_t updates = 0;
  Results row;
  formats::Warn warn;  // until it has named a misread layout
};

Tracker::Tracker(const Options& options) {
  const pose::tracking::LiveJob job = live_job_of(options);
  state_.reset(new State(job));
  state_->warn = options.warn;
  if (!options.warn) return;
  std::ranges::for_each(
      pose::camera_assumptions(job.options.camera, state_->tracker.setup(), {}, job.name),
      options.warn);
}

void Tracker::Release::operator()(State* state) const { std::default_delete<State>()(state); }

const Results& Tracker::update(std::span<const double> points, double time, std::string_view person,
                               std::span<const double> confidence) {
  if (points.size() % 2 != 0) throw InputError("points: expected an x and a y for each landmark");
  pose::readers::check_point_count("points", points.size() / 2);
  if (!confidence.empty() && !points.empty() && 2 * confidence.size() != points.size()) {
    throw InputError(
        fmt::format("confidence: expected {} numbers, one for each landmark, and not {}",
                    points.size() / 2, confidence.size()));
  }
  if (std::isinf(time)) throw InputError("time: expected a number of seconds");

  pose::Faces& face = state_->face;
  face.clear();
  face.ids = {std::to_string(state_->updates)};
  face.persons.emplace_back(person);
  face.times = {time};
  face.coordinates.assign(points.begin(), points.end());
  pose::readers::drop_half_points(face.coordinates);
  const bool is_broken =
      std::ranges::any_of(face.coordinates, [](double x) { return std::isinf(x); });
  face.broken.push_back(is_broken ? 1 : 0);
  if (points.empty()) {
    face.coordinates.assign(2 * static_cast<std::size_t>(state_->tracker.setup().landmarks),
                            not_a_number());
  } else {
    face.confidences.assign(confidence.begin(), confidence.end());
  }
  take_row(state_->tracker.update(face).rows, state_->row);
  if (state_->row.device.empty()) state_->row.device = state_->tracker.outcome().device;
  ++state_->updates;
  if (const pose::PoseSetup& setup = state_->tracker.setup(); setup.is_misread && state_->warn) {
    std::exchange(state_->warn, nullptr)("points: " + pose::explain_poor_fits(setup, face));
  }
  return state_->row;
}

}  // namespace swarmfit
