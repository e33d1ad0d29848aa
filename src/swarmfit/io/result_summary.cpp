// Results for a person at a terminal: a few rows, a few columns, and the timings.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "swarmfit/io/result_formats.hpp"
#include "swarmfit/core/text.hpp"

namespace swarmfit {
namespace {

constexpr std::size_t kRowsShown = 10;
// Of a wide row: its status, cost and first parameters, then its last ones and how it ended.
constexpr std::size_t kFirstColumnsShown = 12;
constexpr std::size_t kLastColumnsShown = 5;
constexpr std::array<std::string_view, 11> kPoseColumns{
    "id",    "status", "yaw_deg",  "pitch_deg", "roll_deg", "tx_mm",
    "ty_mm", "tz_mm",  "focal_px", "cost",      "rms_px"};

using Line = std::vector<std::string>;

std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

std::string align(const std::vector<Line>& lines, const std::vector<bool>& to_the_left) {
  std::vector<std::size_t> widths(to_the_left.size());
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], characters(line[i]));
  }
  std::string out;
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - characters(line[i]), ' ');
      out += to_the_left[i] ? line[i] + padding : padding + line[i];
      out += "  ";
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  }
  return out;
}

std::string describe_timing(const RunSummary& summary) {
  const Timing& timing = summary.timing;
  std::string out =
      fmt::format("{} {} on {} in {:.2f} ms\n", summary.rows, summary.rows == 1 ? "row" : "rows",
                  summary.device, timing.total_ms);
  out += fmt::format("setup {:.2f} ms, ", timing.setup_ms);
  if (timing.upload_ms > 0) out += fmt::format("upload {:.2f} ms, ", timing.upload_ms);
  out += fmt::format("search {:.2f} ms ({:.2f} us an iteration), polish {:.2f} ms",
                     timing.search_ms, timing.per_iteration_us, timing.polish_ms);
  if (timing.download_ms > 0) out += fmt::format(", download {:.2f} ms", timing.download_ms);
  return out + '\n';
}

class SummaryWriter final : public ResultWriter {
 public:
  explicit SummaryWriter(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  void begin(const std::vector<Column>& columns) override {
    columns_ = columns;
    is_pose_ = std::ranges::all_of(kPoseColumns, [&](std::string_view name) {
      return std::ranges::find(columns, name, &Column::name) != columns.end();
    });
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!is_shown(i)) continue;
      names_.push_back(excerpt(columns[i].name));
      is_text_.push_back(columns[i].kind == ColumnKind::text);
    }
  }

  void write(const ResultRows& rows) override {
    for (std::size_t row = 0; row < rows.count && lines_.size() < kRowsShown; ++row) {
      RowCursor cursor(rows, row);
      Line& line = lines_.emplace_back();
      for (std::size_t i = 0; i < columns_.size(); ++i) {
        if (columns_[i].kind == ColumnKind::text) {
          const std::string& text = cursor.text();
          if (is_shown(i)) line.push_back(excerpt(text));
        } else if (const double value = cursor.number(); is_shown(i)) {
          line.push_back(format_number(value, columns_[i]));
        }
      }
    }
    rows_ += rows.count;
  }

  std::filesystem::path finish(const RunSummary& summary) override {
    file_->write(rows_ == 1 && !is_pose_ ? as_list() : as_table());
    file_->write('\n' + describe_timing(summary));
    return file_->commit();
  }

 private:
  [[nodiscard]] bool is_shown(std::size_t column) const {
    if (is_pose_)
      return std::ranges::find(kPoseColumns, columns_[column].name) != kPoseColumns.end();
    return column < kFirstColumnsShown || column + kLastColumnsShown >= columns_.size();
  }

  [[nodiscard]] std::string format_number(double value, const Column& column) const {
    if (std::isnan(value)) return "-";
    if (is_pose_) {
      const bool any_size = column.name == "cost" || std::abs(value) >= 1e7;
      return any_size ? fmt::format("{:.5g}", value) : fmt::format("{:.2f}", value);
    }
    std::string exact;
    append_number(value, column.kind, exact);
    return exact;
  }

  [[nodiscard]] std::string as_table() const {
    std::vector<Line> lines{names_};
    lines.insert(lines.end(), lines_.begin(), lines_.end());
    std::string out = align(lines, is_text_);
    if (rows_ > lines_.size()) {
      out += fmt::format("... {} more (--output FILE writes them all)\n", rows_ - lines_.size());
    }
    return out;
  }

  [[nodiscard]] std::string as_list() const {
    std::vector<Line> lines;
    const std::size_t hidden = columns_.size() - names_.size();
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (i == kFirstColumnsShown && hidden > 0) {
        lines.push_back({"...", fmt::format("{} more (--output FILE writes them all)", hidden)});
      }
      lines.push_back({names_[i], lines_[0][i]});
    }
    return align(lines, {true, true});
  }

  std::unique_ptr<OutputFile> file_;
  std::vector<Column> columns_;
  bool is_pose_ = false;
  Line names_;  // this and the next two: of the columns shown
  std::vector<bool> is_text_;
  std::vector<Line> lines_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> make_summary_writer(std::unique_ptr<OutputFile> file) {
  return std::make_unique<SummaryWriter>(std::move(file));
}

}  // namespace swarmfit
