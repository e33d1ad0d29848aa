// Line charts, parallel coordinates and bar charts as inline SVG.
#include "report/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace swarmfit::report {
namespace {

constexpr double kTop = 32;     // room for the legend
constexpr double kBottom = 44;  // room for the horizontal axis
constexpr double kLetterWidth = 7;
constexpr double kPixelsPerTick = 40;        // the least that keeps labels apart
constexpr std::size_t kMostLargeDots = 200;  // more would hide each other
constexpr std::size_t kColours = 6;
constexpr std::size_t kMostMarkers = 40;
constexpr const char* kFaint = R"( opacity="0.3")";

bool shows(const ChartAxis& axis, double value) {
  return std::isfinite(value) && (!axis.logarithmic || value > 0);
}

// A lone dot marks something, and stands out.
double dot_size(const Series& series) {
  if (series.points.size() == 1) return 10;
  return series.points.size() > kMostLargeDots ? 2.5 : 5;
}

// Maps values to pixels, over a range that ends on round numbers.
class PixelScale {
 public:
  PixelScale(const std::vector<double>& values, bool logarithmic, double from, double to)
      : logarithmic_(logarithmic), from_(from), to_(to) {
    const double low = values.empty() ? 0 : warp(std::ranges::min(values));
    double high = values.empty() ? 1 : warp(std::ranges::max(values));
    if (high - low <= 1e-11 * std::abs(high) + 1e-300) high = low + std::max(std::abs(low), 1.0);
    const double most_steps = std::clamp(std::abs(to - from) / kPixelsPerTick, 3.0, 6.0);
    step_ = logarithmic ? std::ceil((high - low) / 8) : round_step((high - low) / most_steps);
    low_ = std::floor(low / step_);
    steps_ = static_cast<int>(std::clamp(std::ceil(high / step_) - low_, 1.0, 16.0));
  }

  double operator()(double value) const {
    return from_ + (to_ - from_) * (warp(value) / step_ - low_) / steps_;
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (int i = 0; i <= steps_; ++i) {
      const double warped = (low_ + i) * step_;
      values.push_back(logarithmic_ ? std::pow(10, warped) : warped);
    }
    return values;
  }

  // An axis far from zero, such as one of timestamps, needs more digits to tell its ticks apart.
  [[nodiscard]] std::string label(double tick) const {
    return fmt::format("{:.{}g}", tick, std::abs(low_) > 1e5 ? 13 : 7);
  }

 private:
  static double round_step(double least) {
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
      if (factor * decade >= least) return factor * decade;
    }
    return 10 * decade;
  }

  [[nodiscard]] double warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double from_;
  double to_;
  double step_;
  double low_;  // in steps
  int steps_;
};

class Canvas {
 public:
  explicit Canvas(ChartSize size)
      : width_(size.width),
        height_(size.height),
        markup_(fmt::format(R"(<svg role="img" viewBox="0 0 {0} {1}" width="{0}" height="{1}">)",
                            size.width, size.height)) {}

  void add(const std::string& markup) { markup_ += markup + '\n'; }

  void label(double x, double y, std::string_view anchor, std::string_view text) {
    add(fmt::format(R"(<text class="label" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x,
                    y + 4, anchor, escape_html(text)));
  }

  // A browser shows it when the pointer rests there.
  void note(double x, double y, std::string_view text) {
    add(fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="transparent">)"
                    "<title>{}</title></circle>",
                    x, y, escape_html(text)));
  }

  void box(std::size_t series, double x, double y, double width, double height,
           bool is_faint = false) {
    add(fmt::format(R"(<rect class="series{}" fill="currentColor" x="{:.1f}" y="{:.1f}" )"
                    R"(width="{:.1f}" height="{}"{}/>)",
                    series % kColours, x, y, width, height, is_faint ? kFaint : ""));
  }

  void legend(double x, const std::vector<Series>& all) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::string& name = all[i].name;
      if (name.empty()) continue;
      box(all[i].is_area ? i - 1 : i, x, 7, 10, 10, all[i].is_area);
      label(x + 15, 12, "start", name);
      x += 30 + kLetterWidth * static_cast<double>(name.size());
    }
  }

  void horizontal_axis(const PixelScale& scale, std::string_view title) {
    const std::vector<double> ticks = scale.ticks();
    double free_from = 0;
    for (const double tick : ticks) {
      grid_line(scale(tick), kTop, scale(tick), height_ - kBottom);
      const std::string text = scale.label(tick);
      const double half = kLetterWidth * static_cast<double>(text.size()) / 2;
      if (scale(tick) - half < free_from || scale(tick) + half > width_) continue;
      label(scale(tick), height_ - kBottom + 13, "middle", text);
      free_from = scale(tick) + half + kLetterWidth;
    }
    label((scale(ticks.front()) + scale(ticks.back())) / 2, height_ - 10, "middle", title);
  }

  void vertical_axis(const PixelScale& scale, std::string_view title, double left, double right) {
    for (const double tick : scale.ticks()) {
      grid_line(left, scale(tick), right, scale(tick));
      label(left - 6, scale(tick), "end", scale.label(tick));
    }
    add("<g transform=\"rotate(-90)\">");
    label(-(kTop + height_ - kBottom) / 2, 8, "middle", title);
    add("</g>");
  }

  [[nodiscard]] Svg finish() const { return {markup_ + "</svg>\n"}; }

  void grid_line(double x1, double y1, double x2, double y2) {
    add(fmt::format(R"(<path class="grid" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>)", x1, y1, x2, y2));
  }

 private:
  double width_;
  double height_;
  std::string markup_;
};

}  // namespace

Svg line_chart(const ChartAxis& x, const ChartAxis& y, const std::vector<Series>& series,
               ChartSize size) {
  constexpr double kLeft = 80;
  const double right = size.width - 30;
  const auto visible = [&](const ChartPoint& p) { return shows(x, p.x) && shows(y, p.y); };
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& line : series) {
    for (const ChartPoint& point : line.points) {
      if (!visible(point)) continue;
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  const PixelScale across(xs, x.logarithmic, kLeft, right);
  const PixelScale up(ys, y.logarithmic, size.height - kBottom, kTop);

  Canvas canvas(size);
  canvas.legend(kLeft, series);
  canvas.horizontal_axis(across, x.title);
  canvas.vertical_axis(up, y.title, kLeft, right);
  for (std::size_t i = 0; i < series.size(); ++i) {
    std::string path;
    if (series[i].scattered) {
      for (const ChartPoint& point : series[i].points) {
        if (visible(point)) path += fmt::format("M{:.1f} {:.1f}h0", across(point.x), up(point.y));
      }
      canvas.add(fmt::format(R"(<path class="series{}" stroke="currentColor" stroke-width="{}" )"
                             R"(stroke-linecap="round" d="{}"/>)",
                             i % kColours, dot_size(series[i]), path));
      for (std::size_t k = 0; k < series[i].notes.size(); ++k) {
        const ChartPoint& point = series[i].points[k];
        if (visible(point)) canvas.note(across(point.x), up(point.y), series[i].notes[k]);
      }
      continue;
    }
    std::string markers;
    for (const ChartPoint& point : series[i].points) {
      if (!visible(point)) continue;
      path += fmt::format("{:.1f},{:.1f} ", across(point.x), up(point.y));
      if (series[i].points.size() > kMostMarkers || series[i].name.empty()) continue;
      markers +=
          fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3.5" fill="{}"/>)", across(point.x),
                      up(point.y), point.hollow ? "Canvas" : "currentColor");
    }
    if (series[i].is_area) {
      canvas.add(fmt::format(R"(<polygon class="series{}" fill="currentColor"{} points="{}"/>)",
                             (i - 1) % kColours, kFaint, path));
      continue;
    }
    canvas.add(fmt::format(R"(<g class="series{}" stroke="currentColor" stroke-width="2">)"
                           R"(<polyline fill="none" points="{}"/>{}</g>)",
                           i % kColours, path, markers));
  }
  return canvas.finish();
}

Svg parallel_chart(const std::vector<std::string>& titles,
                   const std::vector<std::vector<double>>& rows, std::size_t marked,
                   const std::string& name) {
  constexpr ChartSize kSize{960, 400};
  constexpr double kHighest = kTop + 20;
  constexpr double kLowest = kSize.height - kBottom;
  const double pitch = kSize.width / static_cast<double>(titles.size());
  Canvas canvas(kSize);
  canvas.legend(pitch / 2, {{}, {name, {}}});
  std::vector<std::string> paths(rows.size());
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const double x = (static_cast<double>(i) + 0.5) * pitch;
    const auto [low, high] = std::ranges::minmax(
        rows | std::views::transform([&](const std::vector<double>& row) { return row[i]; }));
    canvas.grid_line(x, kHighest, x, kLowest);
    canvas.label(x, kHighest - 10, "middle", fmt::format("{:.4g}", high));
    canvas.label(x, kLowest + 12, "middle", fmt::format("{:.4g}", low));
    canvas.label(x, kSize.height - 10, "middle", titles[i]);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const double share = high > low ? (rows[k][i] - low) / (high - low) : 0.5;
      paths[k] += fmt::format("{:.1f},{:.1f} ", x, std::lerp(kLowest, kHighest, share));
    }
  }
  const auto draw = [&](const std::string& path, bool is_marked) {
    canvas.add(fmt::format(R"(<polyline class="series{}" stroke="currentColor" fill="none" )"
                           R"(stroke-width="{}"{} points="{}"/>)",
                           is_marked ? 1 : 0, is_marked ? 3 : 1, is_marked ? "" : kFaint, path));
  };
  for (const std::string& path : paths) draw(path, false);
  draw(paths.at(marked), true);
  return canvas.finish();
}

Svg bar_chart(const std::string& axis_title, const std::vector<Bar>& bars,
              const std::vector<std::string>& part_names) {
  constexpr double kWidth = ChartSize().width;
  constexpr double kPitch = 28;
  const auto length_of = [](double part) { return std::isfinite(part) && part > 0 ? part : 0; };
  std::vector<double> lengths{0};
  std::size_t longest_name = 0;
  std::size_t longest_note = 0;
  for (const Bar& bar : bars) {
    double& length = lengths.emplace_back();
    for (const double part : bar.parts) length += length_of(part);
    longest_name = std::max(longest_name, bar.name.size());
    longest_note = std::max(longest_note, bar.note.size());
  }
  const auto margin = [](std::size_t letters) {
    return std::min(24 + kLetterWidth * static_cast<double>(letters), kWidth / 3);
  };
  const double left = margin(longest_name);
  const PixelScale across(lengths, false, left, kWidth - margin(longest_note));

  Canvas canvas({kWidth, kTop + kPitch * static_cast<double>(bars.size()) + kBottom});
  std::vector<Series> parts(part_names.size());
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i].name = part_names[i];
  canvas.legend(left, parts);
  canvas.horizontal_axis(across, axis_title);
  double middle = kTop + kPitch / 2;
  for (const Bar& bar : bars) {
    canvas.label(left - 8, middle, "end", bar.name);
    double end = 0;
    for (std::size_t part = 0; part < bar.parts.size(); ++part) {
      const double start = std::exchange(end, end + length_of(bar.parts[part]));
      canvas.box(part, across(start), middle - 9, across(end) - across(start), 18);
    }
    canvas.label(across(end) + 6, middle, "start", bar.note);
    middle += kPitch;
  }
  return canvas.finish();
}

}  // namespace swarmfit::report
