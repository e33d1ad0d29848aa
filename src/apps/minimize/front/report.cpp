#include "apps/minimize/front/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace swarmfit::front {
namespace {

constexpr std::size_t kMostRowsShown = 500;
constexpr std::size_t kMostParametersShown = 30;
constexpr std::size_t kMostParametersDrawn = 12;
// More objectives have too many pairs.
constexpr std::size_t kMostInPairs = 3;
constexpr report::ChartSize kPanel{470, 320};

// The rows and the columns that a page has room for.
class Drawing {
 public:
  Drawing(const formula::FormulaProblem& stated, const Table& table, std::size_t knee)
      : objectives_(stated.objectives.size()) {
    const std::size_t stride = (table.rows() - 1) / kMostRowsShown + 1;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (row == knee) knee_ = rows_.size();
      if (row % stride == 0 || row == knee || row + 1 == table.rows()) rows_.push_back(row);
    }
    for (const Column& column : table.columns() | std::views::drop(1)) {
      const bool is_mark = &column == &table.columns().back() && column.name == "knee";
      if (!is_mark && columns_.size() < objectives_ + kMostParametersShown)
        columns_.push_back(&column);
    }
    for (const formula::Goal& goal : stated.objectives) {
      titles_.push_back(report::shortened(goal.name) + (stated.sign_of(goal) < 0 ? " ↑" : " ↓"));
    }
    for (const std::size_t row : rows_) {
      std::string& note = notes_.emplace_back();
      for (const Column* column : columns_) {
        note += fmt::format("{} = {}\n", report::shortened(column->name), cell(*column, row));
      }
    }
  }

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }

  [[nodiscard]] report::Svg whole_front() const {
    if (objectives_ == 2) return dots(0, 1, {}, true);
    std::vector<std::vector<double>> lines;
    for (const std::size_t row : rows_) {
      std::vector<double>& line = lines.emplace_back();
      for (std::size_t i = 0; i < objectives_; ++i) line.push_back(columns_[i]->numbers[row]);
    }
    return report::parallel_chart(titles_, lines, knee_, "knee");
  }

  [[nodiscard]] std::vector<report::Figure> pairs() const {
    std::vector<report::Figure> figures;
    for (std::size_t a = 0; a < objectives_; ++a) {
      for (std::size_t b = a + 1; b < objectives_; ++b)
        figures.push_back({dots(a, b, kPanel, true), {}});
    }
    return figures;
  }

  [[nodiscard]] std::vector<report::Figure> parameters() const {
    std::vector<report::Figure> figures;
    for (std::size_t i = objectives_; i < columns_.size() && figures.size() < kMostParametersDrawn;
         ++i) {
      if (!columns_[i]->is_text()) figures.push_back({dots(0, i, kPanel, false), {}});
    }
    return figures;
  }

  [[nodiscard]] TextRows list() const {
    TextRows lines{{""}};
    for (const Column* column : columns_) lines[0].push_back(report::shortened(column->name));
    for (const std::size_t row : rows_) {
      std::vector<std::string>& line = lines.emplace_back(1, row == rows_[knee_] ? "knee" : "");
      for (const Column* column : columns_) line.push_back(cell(*column, row));
    }
    return lines;
  }

 private:
  static std::string cell(const Column& column, std::size_t row) {
    return column.is_text() ? column.texts[row] : fmt::format("{:.6g}", column.numbers[row]);
  }

  [[nodiscard]] report::Svg dots(std::size_t a, std::size_t b, report::ChartSize size,
                                 bool has_notes) const {
    report::Series all{"front", {}, true};
    for (const std::size_t row : rows_) {
      all.points.push_back({columns_[a]->numbers[row], columns_[b]->numbers[row]});
    }
    if (has_notes) all.notes = notes_;
    const auto title = [&](std::size_t i) {
      return i < objectives_ ? titles_[i] : report::shortened(columns_[i]->name);
    };
    report::Series knee{"knee", {all.points[knee_]}, true};
    if (has_notes) knee.notes = {notes_[knee_]};
    return report::line_chart({title(a)}, {title(b)}, {all, knee}, size);
  }

  std::size_t objectives_;
  std::vector<std::size_t> rows_;
  std::size_t knee_ = 0;  // among those
  std::vector<const Column*> columns_;
  std::vector<std::string> titles_;  // of the objectives
  std::vector<std::string> notes_;   // of the rows
};

}  // namespace

void draw_front(const formula::FormulaProblem& stated, const Table& table, std::size_t knee,
                report::RunReport& report) {
  report.set_course([](report::HtmlPage& /*page*/) {});
  if (table.rows() == 1) return;
  report.set_details([stated, table, knee](report::HtmlPage& page) {
    const Drawing drawing(stated, table, knee);
    const std::size_t objectives = stated.objectives.size();
    page.heading("The front");
    page.paragraph(fmt::format(
        "Each point gives up one objective for another. An arrow shows which way is better.{}{}",
        objectives <= kMostInPairs ? " Point at a dot to see its parameters." : "",
        drawing.rows() < table.rows()
            ? fmt::format(" {} of the {} points are shown.", drawing.rows(), table.rows())
            : ""));
    if (objectives == kMostInPairs) page.gallery(drawing.pairs(), static_cast<int>(kPanel.width));
    page.figure(drawing.whole_front(), objectives > 2 ? "Each line is one point." : "");
    page.heading("The parameters along the front");
    page.gallery(drawing.parameters(), static_cast<int>(kPanel.width));
    page.heading("The points");
    page.table(drawing.list());
  });
}

}  // namespace swarmfit::front
