// Measures each frame's uncertainty, smooths the poses over time, and refits the expressions.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "apps/pose/observations.hpp"
#include "apps/pose/tracking/channels.hpp"
#include "apps/pose/tracking/filter.hpp"
#include "base/parallel.hpp"
#include "portable/models/pose_polish.hpp"

namespace swarmfit::pose::tracking {
namespace {

constexpr int kRefitEvaluations = 10;

void smooth_channel(int channel, std::span<const double> times, std::span<Frame> frames) {
  std::vector<Reading> readings;
  std::vector<Frame*> owners;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!(frames[i].variance[channel] > 0) || !std::isfinite(times[i])) continue;
    double value = frames[i].value[channel];
    if (channel >= kYaw && !readings.empty()) {
      value = readings.back().value + std::remainder(value - readings.back().value, 360);
    }
    readings.push_back({times[i], value, frames[i].variance[channel]});
    owners.push_back(&frames[i]);
  }
  const std::vector<Reading> results = smooth(readings);
  for (std::size_t i = 0; i < results.size(); ++i) {
    owners[i]->value[channel] += results[i].value - readings[i].value;
    owners[i]->variance_left[channel] = results[i].variance / readings[i].variance;
    owners[i]->smoothed = true;
  }
}

double points_seen(const PoseSetup& setup, const Faces& faces, std::size_t face) {
  std::vector<double> row(setup.problem.form.row_size());
  return pack_face(setup, faces, face, row).points;
}

// Times serve only if they rise from frame to frame. Otherwise the frames' numbers do.
std::vector<double> times_of(const Faces& faces, std::span<const FrameFit> fits) {
  bool do_rise = !faces.times.empty();
  for (std::size_t i = 1; do_rise && i < fits.size(); ++i) {
    do_rise = faces.times[fits[i].row] > faces.times[fits[i - 1].row];
  }
  std::vector<double> times;
  for (const FrameFit& fit : fits) times.push_back((do_rise ? faces.times : faces.frames)[fit.row]);
  return times;
}

}  // namespace

void smooth_poses(const Person& person, const Faces& faces, const Plan& plan,
                  std::span<FrameFit> fits) {
  const int threads =
      threads_for(plan.polish_work() * static_cast<double>(fits.size()), plan.threads);
  const auto for_solved = [&](const auto& body) {
    in_parallel(fits.size(), threads, [&](std::size_t first, std::size_t last) {
      std::vector<double> row(person.setup.problem.form.row_size());
      for (std::size_t i = first; i < last && !plan.interrupted(); ++i) {
        if (!is_solved(fits[i].status)) continue;
        const Status packed =
            pack_as_fitted(person.setup, faces, fits[i].row, fits[i].record, row).status;
        body(i, row, packed);
      }
    });
  };

  std::vector<Frame> frames(fits.size());
  for_solved([&](std::size_t i, const auto& row, Status packed) {
    FrameFit& fit = fits[i];
    const std::vector<double> record = full_record(fit.record, person.identity);
    // A part of the landmarks may fit well by chance, and only the search has judged that.
    const bool stays_poor =
        fit.status == Status::poor_fit && row[kPoints] < points_seen(person.setup, faces, fit.row);
    fit.status = stays_poor ? fit.status : std::min(packed, judge_frame(person.job, row, record));
    const FrameProblem problem(person.job, row, record, person.identity.parameters);
    frames[i] = measure(person.identity, problem, problem.eliminate_own(), fit);
  });

  const std::vector<double> times = times_of(faces, fits);
  for (int channel = 0; channel < kChannels; ++channel) smooth_channel(channel, times, frames);

  const int evaluations = plan.polish ? kRefitEvaluations : 0;
  for_solved([&](std::size_t i, const auto& row, Status /*packed*/) {
    settle(person, row, frames[i], evaluations, fits[i]);
  });
}

void track_on_host(const PoseSetup& setup, const Faces& faces, const Plan& plan,
                   std::span<const std::size_t> sample_rows, std::span<FrameFit> fits) {
  std::vector<FrameFit> sample;
  std::ranges::copy_if(fits, std::back_inserter(sample), [&](const FrameFit& fit) {
    return std::ranges::find(sample_rows, fit.row) != sample_rows.end();
  });
  const Person person(setup, estimate_identity(setup, faces, sample), plan);
  std::vector<double> row(setup.problem.form.row_size());
  for (FrameFit& fit : fits) {
    if (!is_solved(fit.status)) continue;
    pack_as_fitted(setup, faces, fit.row, fit.record, row, &person.setup);
    fit.record = polish_from(person, row, fit.record).record;
  }
  smooth_poses(person, faces, plan, fits);
}

}  // namespace swarmfit::pose::tracking
