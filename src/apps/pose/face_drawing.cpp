// Draws a face's landmarks, its fitted model and its axes as SVG.
#include <fmt/format.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "apps/pose/observations.hpp"
#include "apps/pose/report.hpp"
#include "portable/models/pose.hpp"

namespace swarmfit::pose {
namespace {

constexpr double kSide = 180;
constexpr int kMostPoints = 500;

struct Stroke {
  int first;
  int last;
  bool closed;
};

// Jaw, brows, nose, eyes and lips in the 68-point order.
constexpr std::array<Stroke, 9> kOutline{{{0, 16, false},
                                          {17, 21, false},
                                          {22, 26, false},
                                          {27, 30, false},
                                          {31, 35, false},
                                          {36, 41, true},
                                          {42, 47, true},
                                          {48, 59, true},
                                          {60, 67, true}}};

using Pixel = Eigen::Vector2d;

// A square of the image that holds the box with a margin.
struct Window {
  Eigen::AlignedBox2d box;

  [[nodiscard]] std::string at(char command, const Pixel& pixel) const {
    const double zoom = 0.72 * kSide / std::max(box.sizes().maxCoeff(), 1e-9);
    const Pixel place = (kSide / 2 + zoom * (pixel - box.center()).array()).max(-1e5).min(1e5);
    return fmt::format("{}{:.1f} {:.1f}", command, place.x(), place.y());
  }
};

std::string path(const std::string& steps, const char* colour, double width) {
  return fmt::format(R"(<path d="{}" stroke="{}" stroke-width="{}"/>)", steps, colour, width);
}

std::string outline(const std::vector<Pixel>& fitted, const Window& window) {
  std::string steps;
  for (const Stroke& stroke : kOutline) {
    for (int i = stroke.first; i <= stroke.last; ++i)
      steps += window.at(i == stroke.first ? 'M' : 'L', fitted[i]);
    if (stroke.closed) steps += 'Z';
  }
  return steps;
}

}  // namespace

report::Svg draw_face(const PoseSetup& setup, const Faces& faces, const Table& results,
                      std::size_t face) {
  const auto cell = [&](std::string_view column) { return results.numbers(column)[face]; };
  const Eigen::Vector3d rvec(cell("rvec_x"), cell("rvec_y"), cell("rvec_z"));
  const Eigen::Isometry3d to_camera =
      Eigen::Translation3d(cell("tx_mm"), cell("ty_mm"), cell("tz_mm")) *
      Eigen::AngleAxisd(rvec.norm(), rvec.normalized());
  const auto project = [&, focal = cell("focal_px")](const Vector3<double>& about_pivot) {
    const Vector3<double> p = about_pivot + setup.pivot;
    const Eigen::Vector3d c = to_camera * Eigen::Vector3d(p.x, p.y, p.z);
    return Pixel(focal * c.head<2>() * nearness(Vector3<double>{c.x(), c.y(), c.z()}));
  };

  const Form& form = setup.problem.form;
  std::vector<double> x(kShape);  // the parameters, of which only the modes count here
  for (const Mode& mode : setup.model.modes) x.push_back(cell("shape_" + mode.name));
  std::vector<Pixel> fitted;
  Window window;
  for (int i = 0; i < form.terms; ++i) {
    const Strided<double> constants{&setup.problem.constants[i], form.stride};
    fitted.push_back(project(shaped<double>(constants, x, setup.polish.modes)));
    window.box.extend(fitted.back());
  }

  std::vector<double> row(form.row_size());
  pack_face(setup, faces, face, row);
  std::string fitted_dots;
  std::string observed_dots;
  std::string misses;
  for (int i = 0; i < form.terms; i += 1 + form.terms / kMostPoints) {
    fitted_dots += window.at('M', fitted[i]) + "h0";
    const Strided<double> observed{&row[form.header + i], form.stride};
    if (observed[kWeight] == 0) continue;
    const Pixel seen{observed[kU], observed[kV]};
    observed_dots += window.at('M', seen) + "h0";
    misses += window.at('M', seen) + window.at('L', fitted[i]);
  }

  std::string markup = fmt::format(
      R"(<svg viewBox="0 0 {0} {0}" width="{0}" height="{0}" fill="none" stroke-linecap="round" stroke-linejoin="round">)",
      kSide);
  markup += path(misses, "#e0801f", 0.5);
  markup += setup.is_face && form.terms == 68 ? path(outline(fitted, window), "#8c8c8c", 1.3)
                                              : path(fitted_dots, "#8c8c8c", 5);
  markup += path(observed_dots, "#e0801f", 3);

  const double length = setup.model_radius;
  const std::string origin = window.at('M', project({0, 0, 0}));
  const auto axis = [&](const Vector3<double>& tip, const char* colour) {
    return path(origin + window.at('L', project(tip)), colour, 2);
  };
  markup += axis({length, 0, 0}, "#d1383d") + axis({0, length, 0}, "#1a9e77") +
            axis({0, 0, -1.5 * length}, "#2b7bba");
  return {markup + "</svg>\n"};
}

}  // namespace swarmfit::pose
