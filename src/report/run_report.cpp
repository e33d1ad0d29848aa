#include "report/run_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <utility>

#include "apps/pose/observations.hpp"
#include "report/curve_drawing.hpp"
#include "report/face_drawing.hpp"

namespace swarmfit::report {
namespace {

constexpr std::size_t kFitsShown = 20;
constexpr std::size_t kPersonsShown = 4;
constexpr std::size_t kParametersShown = 30;
constexpr std::size_t kParametersInACaption = 12;
constexpr std::string_view kUnbrokenSpace = "\u00A0";
constexpr int kFaceWidth = 180;
constexpr std::size_t kLongestName = 80;
constexpr std::array kAngleColumns{"yaw_deg", "pitch_deg", "roll_deg"};

// Cut between characters, not inside one.
std::string shortened(const std::string& text) {
  if (text.size() <= kLongestName) return text;
  std::size_t start = text.size() - kLongestName;
  while (start < text.size() && (static_cast<unsigned char>(text[start]) & 0xC0U) == 0x80U) ++start;
  return "..." + text.substr(start);
}

}  // namespace

class RunReport::Row {
 public:
  Row(const RunReport& report, const ResultRows& rows, std::size_t row)
      : report_(report),
        texts_(&rows.texts[row * (rows.texts.size() / rows.count)]),
        numbers_(&rows.numbers[row * (rows.numbers.size() / rows.count)]) {}

  [[nodiscard]] const std::string& text(std::string_view name) const { return texts_[place(name)]; }
  [[nodiscard]] const double& number(std::string_view name) const { return numbers_[place(name)]; }

  [[nodiscard]] PrintedPose printed_pose(const pose::Model& model) const {
    const double* shape =
        model.modes.empty() ? nullptr : &number("shape_" + model.modes.front().name);
    return {{number("rvec_x"), number("rvec_y"), number("rvec_z")},
            {number("tx_mm"), number("ty_mm"), number("tz_mm")},
            number("focal_px"),
            {shape, model.modes.size()}};
  }

 private:
  [[nodiscard]] std::size_t place(std::string_view name) const {
    return report_.places_.find(name)->second;
  }

  const RunReport& report_;
  const std::string* texts_;
  const double* numbers_;
};

void RunReport::begin(const std::vector<Column>& columns) {
  columns_ = columns;
  std::size_t texts = 0;
  std::size_t numbers = 0;
  for (const Column& column : columns) {
    places_[column.name] = column.kind == ColumnKind::text ? texts++ : numbers++;
  }
}

void RunReport::write(const ResultRows& rows) {
  for (std::size_t i = 0; i < rows.count; ++i) ++statuses_[Row(*this, rows, i).text("status")];
  rows_ += rows.count;
  if (rows.count == 0 || !first_row_.empty()) return;
  const Row row(*this, rows, 0);
  first_row_ = {{"column", "value"}};
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = columns_[i];
    if (i >= kParametersShown && i + 3 < columns_.size()) continue;
    if (column.kind == ColumnKind::text) {
      first_row_.push_back({column.name, row.text(column.name)});
    } else {
      const double value = row.number(column.name);
      first_row_.push_back({column.name, std::isnan(value) ? "-" : fmt::format("{:.10g}", value)});
    }
  }
}

void RunReport::add_faces(const pose::PoseSetup& setup, const pose::Faces& faces,
                          const ResultRows& rows) {
  has_frames_ = setup.options.track || !faces.frames.empty();
  for (std::size_t face = 0; face < rows.count; ++face, ++faces_) {
    const Row row(*this, rows, face);
    const bool numbered = !faces.frames.empty() && !std::isnan(faces.frames[face]);
    add_moment(row, faces.persons.empty() ? "" : faces.persons[face],
               numbered ? faces.frames[face] : static_cast<double>(faces_));

    // The error as a share of the face's size, with every doubtful fit before every good one.
    const double millimetres = row.number("rms_px") * row.number("tz_mm") / row.number("focal_px");
    const double badness =
        std::atan(millimetres / setup.model_radius) + (row.text("status") == "ok" ? 0 : kPi);
    if (!is_among_worst(badness)) continue;

    std::vector<double> packed(setup.problem.form.row_size());
    pose::RowPacker(setup).pack(faces, face, packed);
    keep({badness,
          {draw_face(setup, packed, row.printed_pose(setup.model)),
           fmt::format("{}: {}, {:.1f} px\nyaw {:.0f}, pitch {:.0f}, roll {:.0f}",
                       shortened(row.text("id")), row.text("status"), row.number("rms_px"),
                       row.number("yaw_deg"), row.number("pitch_deg"), row.number("roll_deg"))}});
  }
}

void RunReport::add_curves(const fit::FittedCurves& curves) {
  // A picture takes a pass over its curve, so the worst go first and keep the others out.
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < curves.misfits.size(); ++row) {
    if (is_among_worst(curves.misfits[row])) rows.push_back(row);
  }
  std::ranges::sort(rows, {},
                    [&](std::size_t row) { return std::pair(-curves.misfits[row], row); });
  for (const std::size_t row : rows) {
    const double misfit = curves.misfits[row];
    if (!is_among_worst(misfit)) break;
    keep({misfit,
          {draw_curve(curves.picture(row)), curve_caption(Row(*this, curves.rows, row), misfit)}});
  }
}

bool RunReport::is_among_worst(double badness) const {
  return !std::isnan(badness) && (worst_.size() < kFitsShown || badness > worst_.back().badness);
}

void RunReport::keep(Fit fit) {
  const auto place = std::ranges::upper_bound(worst_, fit.badness, std::greater{}, &Fit::badness);
  worst_.insert(place, std::move(fit));
  if (worst_.size() > kFitsShown) worst_.pop_back();
}

std::string RunReport::curve_caption(const Row& row, double misfit) const {
  std::string caption =
      fmt::format("{}: {}, cost {:.5g}, {:.3g}% of the variance unexplained\n",
                  shortened(row.text("id")), row.text("status"), row.number("cost"), 100 * misfit);
  std::size_t shown = 0;
  for (std::size_t i = 0; i + 1 < columns_.size(); ++i) {
    if (!formats::is_error_of(columns_[i + 1], columns_[i])) continue;
    if (shown > 0) caption += ", ";
    if (++shown > kParametersInACaption) return caption + "...";
    const auto [value, error] =
        formats::round_estimate(row.number(columns_[i].name), row.number(columns_[i + 1].name));
    const std::string estimate =
        shortened(columns_[i].name) + " = " + value + (error.empty() ? "" : ' ' + error);
    for (const char c : estimate) caption += c == ' ' ? kUnbrokenSpace : std::string_view(&c, 1);
  }
  return caption;
}

void RunReport::show_worst(HtmlPage& page) const {
  if (worst_.empty()) return;
  std::vector<Figure> figures(worst_.size());
  std::ranges::transform(worst_, figures.begin(), &Fit::figure);
  page.heading(rows_ == 1 ? "The fit" : "Worst fits first");
  if (faces_ > 0) {
    page.paragraph(
        "Observed landmarks are orange and the fitted model is grey. The head's x axis is red, its "
        "y axis green, and it faces along the blue line. Mirroring and lens distortion are "
        "undone.");
  } else {
    page.paragraph(
        "A residual is observed minus fitted, in sigmas where the job gives them. A pattern in the "
        "residuals is something that the formula lacks.");
  }
  page.gallery(figures, faces_ > 0 ? kFaceWidth : kCurveWidth);
}

void RunReport::add_moment(const Row& row, const std::string& person, double time) {
  if (moments_.size() == kPersonsShown && !moments_.contains(person)) return;
  moments_[person].add(
      {time,
       {row.number(kAngleColumns[0]), row.number(kAngleColumns[1]), row.number(kAngleColumns[2])}});
}

void RunReport::show_angles(HtmlPage& page) const {
  if (faces_ < 2) return;
  page.heading(has_frames_ ? "Angles over time" : "Angles by row");
  for (const auto& [person, thinned] : moments_) {
    std::vector<Moment> moments = thinned.items();
    std::ranges::sort(moments, {}, &Moment::time);
    std::vector<Series> series{{"yaw", {}}, {"pitch", {}}, {"roll", {}}};
    for (const Moment& moment : moments) {
      for (std::size_t i = 0; i < series.size(); ++i)
        series[i].points.push_back({moment.time, moment.angles.at(i)});
    }
    page.figure(
        line_chart({has_frames_ ? "frame" : "row"}, {"degrees"}, series),
        (person.empty() ? "" : fmt::format("Person {}. ", shortened(person))) +
            (thinned.step() > 1 ? fmt::format("One row in {} is drawn.", thinned.step()) : ""));
  }
}

void RunReport::show_convergence(HtmlPage& page) const {
  std::vector<ChartPoint> points = convergence_.items();
  if (points.empty()) return;
  page.heading("Convergence");
  std::erase_if(points, [](const ChartPoint& point) { return !std::isfinite(point.y); });
  if (points.empty()) {
    page.paragraph("The first row's search found no feasible point with a finite cost.");
    return;
  }
  const bool positive =
      std::ranges::all_of(points, [](const ChartPoint& point) { return point.y > 0; });
  page.figure(line_chart({"iteration"}, {"best cost", positive}, {{"swarm", points}}),
              "The first row's search, before the polish. Recording it slows that search.");
}

std::string RunReport::page(const formats::RunSummary& summary) const {
  HtmlPage page("swarmfit report");
  std::string counts;
  for (const auto& [status, count] : statuses_) counts += fmt::format("{} {}, ", count, status);
  page.paragraph(fmt::format("{}in {:.3f} s on {}{}.", counts, summary.timing.total_ms / 1e3,
                             summary.device,
                             summary.interrupted ? ", until it was interrupted" : ""));
  show_worst(page);
  if (faces_ == 0 && rows_ == 1) {
    page.heading("Result");
    page.table(first_row_);
  }
  show_angles(page);
  show_convergence(page);
  page.heading("Job");
  page.preformatted(job::job_to_yaml(summary.job));
  return page.markup();
}

}  // namespace swarmfit::report
