// Chooses the faces to draw, and samples the angles for their charts.
#include "apps/pose/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>

namespace swarmfit::pose {
namespace {

constexpr std::size_t kPersonsShown = 4;
constexpr int kFaceWidth = 180;

// The angles of the first few people, frame by frame or row by row.
class AngleCharts {
 public:
  void add(const PoseSetup& setup, const Faces& faces, const Table& results) {
    has_frames_ = setup.options.is_video() || !faces.frames.empty();
    const auto yaw = results.numbers("yaw_deg");
    const auto pitch = results.numbers("pitch_deg");
    const auto roll = results.numbers("roll_deg");
    for (std::size_t i = 0; i < results.rows(); ++i, ++faces_) {
      const std::string person = faces.persons.empty() ? "" : faces.persons[i];
      if (moments_.size() == kPersonsShown && !moments_.contains(person)) continue;
      const bool is_numbered = !faces.frames.empty() && !std::isnan(faces.frames[i]);
      moments_[person].add({is_numbered ? faces.frames[i] : static_cast<double>(faces_),
                            {yaw[i], pitch[i], roll[i]}});
    }
  }

  void show(report::HtmlPage& page) const {
    if (faces_ < 2) return;
    page.heading(has_frames_ ? "Angles over time" : "Angles by row");
    for (const auto& [person, thinned] : moments_) {
      std::vector<Moment> moments = thinned.items();
      std::ranges::sort(moments, {}, &Moment::time);
      std::vector<report::Series> series{{"yaw", {}}, {"pitch", {}}, {"roll", {}}};
      for (const Moment& moment : moments) {
        for (std::size_t i = 0; i < series.size(); ++i)
          series[i].points.push_back({moment.time, moment.angles.at(i)});
      }
      page.figure(
          report::line_chart({has_frames_ ? "frame" : "row"}, {"degrees"}, series),
          (person.empty() ? "" : fmt::format("Person {}. ", report::shortened(person))) +
              (thinned.step() > 1 ? fmt::format("One row in {} is drawn.", thinned.step()) : ""));
    }
  }

 private:
  struct Moment {
    double time;
    std::array<double, 3> angles;
  };

  std::size_t faces_ = 0;
  bool has_frames_ = false;
  std::map<std::string, report::Thinned<Moment>> moments_;  // by person
};

report::Figure figure_of(const PoseSetup& setup, const Faces& faces, const Table& results,
                         std::size_t face) {
  const auto cell = [&](std::string_view column) { return results.numbers(column)[face]; };
  return {draw_face(setup, faces, results, face),
          fmt::format("{}: {}, {:.1f} px\nyaw {:.0f}, pitch {:.0f}, roll {:.0f}",
                      report::shortened(results.texts("id")[face]), results.texts("status")[face],
                      cell("rms_px"), cell("yaw_deg"), cell("pitch_deg"), cell("roll_deg"))};
}

}  // namespace

FaceListener draw_faces_into(report::RunReport& report) {
  report.describe_fits(
      "Observed landmarks are orange and the fitted model is grey. The head's x axis is red, its "
      "y axis green, and it faces along the blue line. Mirroring and lens distortion are undone.",
      kFaceWidth);
  const auto charts = std::make_shared<AngleCharts>();
  report.set_details([charts](report::HtmlPage& page) { charts->show(page); });

  return [&report, charts](const PoseSetup& setup, const Faces& faces, const Table& results) {
    charts->add(setup, faces, results);
    const auto status = results.texts("status");
    const auto rms = results.numbers("rms_px");
    const auto depth = results.numbers("tz_mm");
    const auto focal = results.numbers("focal_px");
    for (std::size_t i = 0; i < results.rows(); ++i) {
      // The error relative to the face's size. Adding pi ranks every doubtful fit above the good.
      const double millimetres = rms[i] * depth[i] / focal[i];
      const double badness =
          std::atan(millimetres / setup.model_radius) + (status[i] == "ok" ? 0 : kPi);
      if (report.is_among_worst(badness))
        report.add_fit(badness, figure_of(setup, faces, results, i));
    }
  };
}

}  // namespace swarmfit::pose
