// The parts of the page that all kinds of job share.
#include "report/run_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.hpp"

namespace swarmfit::report {
namespace {

constexpr std::size_t kFitsShown = 20;
// A wide row shows only its two ends.
constexpr std::size_t kFirstCellsShown = 30;
constexpr std::size_t kLastCellsShown = 8;
constexpr std::size_t kLongestName = 80;

}  // namespace

std::string shortened(const std::string& text) {
  if (text.size() <= kLongestName) return text;
  std::size_t start = text.size() - kLongestName;
  while (start < text.size() && is_continuation(text[start])) ++start;
  return "..." + text.substr(start);
}

void RunReport::add_rows(const Table& block) {
  for (const std::string& status : block.texts("status")) ++statuses_[status];
  doubts_.add(block);
  rows_ += block.rows();
  if (block.rows() == 0 || !first_row_.empty()) return;
  first_row_ = {{"column", "value"}};
  const std::vector<Column>& columns = block.columns();
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    if (i >= kFirstCellsShown && i + kLastCellsShown < columns.size()) continue;
    if (column.is_text()) {
      first_row_.push_back({column.name, column.texts[0]});
    } else {
      const double value = column.numbers[0];
      first_row_.push_back({column.name, std::isnan(value) ? "-" : fmt::format("{:.10g}", value)});
    }
  }
}

void RunReport::describe_fits(std::string legend, int figure_width) {
  legend_ = std::move(legend);
  figure_width_ = figure_width;
}

bool RunReport::is_among_worst(double badness) const {
  return !std::isnan(badness) && (worst_.size() < kFitsShown || badness > worst_.back().badness);
}

void RunReport::add_fit(double badness, Figure figure) {
  const auto place = std::ranges::upper_bound(worst_, badness, std::greater{}, &Fit::badness);
  worst_.insert(place, {badness, std::move(figure)});
  if (worst_.size() > kFitsShown) worst_.pop_back();
}

void RunReport::show_worst(HtmlPage& page) const {
  if (worst_.empty()) return;
  std::vector<Figure> figures(worst_.size());
  std::ranges::transform(worst_, figures.begin(), &Fit::figure);
  page.heading(rows_ == 1 ? "The fit" : "Worst fits first");
  page.paragraph(legend_);
  page.gallery(figures, figure_width_);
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

std::string RunReport::page(const formats::RunSummary& summary, const std::string& job) const {
  HtmlPage page("swarmfit report");
  std::string counts;
  for (const auto& [status, count] : statuses_) counts += fmt::format("{} {}, ", count, status);
  page.paragraph(fmt::format("{}in {:.3f} s on {}{}.", counts, summary.timing.total_ms / 1e3,
                             summary.device,
                             summary.interrupted ? ", until it was interrupted" : ""));
  if (std::string doubts = doubts_.warning(); !doubts.empty()) {
    doubts[0] = static_cast<char>(std::toupper(doubts[0]));
    page.paragraph(doubts + '.');
  }
  if (show_overview_) show_overview_(page);
  show_worst(page);
  if (show_details_) {
    show_details_(page);
  } else if (rows_ == 1) {
    page.heading("Result");
    page.table(first_row_);
  }

  show_course_ ? show_course_(page) : show_convergence(page);
  page.heading("Job");
  page.preformatted(job);
  return page.markup();
}

}  // namespace swarmfit::report
