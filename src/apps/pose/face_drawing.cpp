// Draws a face's landmarks, its fitted model and its axes as SVG.
#include "apps/pose/face_drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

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

struct Pixel {
  double u;
  double v;
};

Pixel project(const PoseSetup& setup, const PrintedPose& printed,
              const Vector3<double>& about_pivot) {
  // Rodrigues' formula.
  const Vector3<double> p = about_pivot + setup.pivot;
  const double angle = std::sqrt(dot(printed.rvec, printed.rvec));
  const Vector3<double> axis = scaled(angle > 0 ? 1 / angle : 0, printed.rvec);
  const Vector3<double> c = printed.translation + scaled(std::cos(angle), p) +
                            scaled(std::sin(angle), cross(axis, p)) +
                            scaled((1 - std::cos(angle)) * dot(axis, p), axis);
  return {printed.focal * c.x * nearness(c), printed.focal * c.y * nearness(c)};
}

// A square of the image that holds the fitted points with a margin.
class Window {
 public:
  explicit Window(const std::vector<Pixel>& points) {
    const auto [left, right] = std::ranges::minmax(points, {}, &Pixel::u);
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Pixel::v);
    centre_ = {(left.u + right.u) / 2, (top.v + bottom.v) / 2};
    zoom_ = 0.72 * kSide / std::max({right.u - left.u, bottom.v - top.v, 1e-9});
  }

  [[nodiscard]] std::string at(char command, const Pixel& pixel) const {
    const auto place = [&](double offset) {
      return std::clamp(kSide / 2 + zoom_ * offset, -1e5, 1e5);
    };
    return fmt::format("{}{:.1f} {:.1f}", command, place(pixel.u - centre_.u),
                       place(pixel.v - centre_.v));
  }

 private:
  Pixel centre_{};
  double zoom_ = 1;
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

report::Svg draw_face(const PoseSetup& setup, std::span<const double> row,
                      const PrintedPose& printed) {
  const Form& form = setup.problem.form;
  std::vector<Pixel> fitted;
  for (int i = 0; i < form.terms; ++i) {
    const Strided<double> constants{&setup.problem.constants[i], form.stride};
    Vector3<double> point = vector_at(constants, 0);
    for (int mode = 0; mode < std::ssize(printed.shape); ++mode) {
      point = point + scaled(printed.shape[mode], vector_at(constants, 1 + mode));
    }
    fitted.push_back(project(setup, printed, point));
  }
  const Window window(fitted);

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
  const std::string origin = window.at('M', project(setup, printed, {0, 0, 0}));
  const auto axis = [&](const Vector3<double>& tip, const char* colour) {
    return path(origin + window.at('L', project(setup, printed, tip)), colour, 2);
  };
  markup += axis({length, 0, 0}, "#d1383d") + axis({0, length, 0}, "#1a9e77") +
            axis({0, 0, -1.5 * length}, "#2b7bba");
  return {markup + "</svg>\n"};
}

}  // namespace swarmfit::pose
