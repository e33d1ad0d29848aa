// Results for a person at a terminal: a few rows, a few columns, and the timings.
#include <fmt/format.h>

#include <algorithm>

#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "formats/result_formats.hpp"

namespace swarmfit::formats {
namespace {

constexpr std::size_t kRowsShown = 10;
constexpr std::size_t kTableColumnsShown = 9;
constexpr std::size_t kLongestWholeList = 30;
constexpr std::string_view kSeeAll = "(--output FILE writes them all)";
// A longer list shows its two ends: the status and the cost come first, and the counts last.
constexpr std::size_t kFirstColumnsShown = 12;
constexpr std::size_t kLastColumnsShown = 5;

// An overview gives larger numbers an exponent, to keep its columns narrow.
constexpr double kWidestFixed = 1e7;

using Line = std::vector<std::string>;

std::size_t characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, is_continuation);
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
      // An error stays close to its value.
      out += i + 1 < line.size() && lines[0][i + 1].empty() ? " " : "  ";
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
  SummaryWriter(std::unique_ptr<OutputFile> file, std::vector<std::string> overview)
      : file_(std::move(file)), overview_(std::move(overview)) {}

  void begin(const Table& no_rows) override {
    has_errors_ =
        std::ranges::count(no_rows.columns(), ColumnKind::standard_error, &Column::kind) > 0;
  }

  void write(const Table& block) override {
    for (std::size_t row = 0; row < block.rows() && shown_.size() < kRowsShown; ++row) {
      shown_.push_back(cells_of(block, row));
    }
    rows_ += block.rows();
  }

  std::filesystem::path finish(const RunSummary& summary) override {
    if (rows_ > 0) file_->write((rows_ == 1 && !is_overview() ? as_list() : as_table()) + '\n');
    file_->write(describe_timing(summary));
    return file_->commit();
  }

 private:
  struct Cell {
    std::string name;
    bool is_text = false;
    std::string value;
    std::optional<std::string> error;  // of an estimate
  };

  [[nodiscard]] bool is_overview() const { return !overview_.empty(); }

  [[nodiscard]] std::vector<Cell> cells_of(const Table& block, std::size_t row) const {
    std::vector<Cell> cells;
    double previous = 0;
    for (const Column& column : block.columns()) {
      if (is_overview() && std::ranges::count(overview_, column.name) == 0) continue;
      if (column.is_text()) {
        cells.push_back({excerpt(column.name), true, excerpt(column.texts[row]), {}});
      } else if (column.kind == ColumnKind::standard_error) {
        const RoundedEstimate estimate = round_estimate(previous, column.numbers[row]);
        cells.back().value = estimate.value;
        cells.back().error = estimate.error;
      } else {
        previous = column.numbers[row];
        cells.push_back({excerpt(column.name), false, format_number(previous, column), {}});
      }
    }
    return cells;
  }

  [[nodiscard]] std::string format_number(double value, const Column& column) const {
    if (std::isnan(value)) return "-";
    if (is_overview()) {
      const bool any_size = column.name == "cost" || std::abs(value) >= kWidestFixed;
      return any_size ? fmt::format("{:.5g}", value) : fmt::format("{:.2f}", value);
    }
    if (has_errors_ && column.kind == ColumnKind::number) return fmt::format("{:.6g}", value);
    std::string exact;
    append_number(value, column.kind, exact);
    return exact;
  }

  [[nodiscard]] std::string as_table() const {
    const std::vector<Cell>& first = shown_.front();
    // A table of estimates ends with the last of them.
    std::size_t wanted = first.size();
    while (has_errors_ && wanted > 1 && !first[wanted - 1].error) --wanted;
    const std::size_t width = is_overview() ? wanted : std::min(wanted, kTableColumnsShown);
    std::vector<Line> lines(1);
    std::vector<bool> to_the_left;
    for (const Cell& cell : std::span(first).first(width)) {
      lines[0].push_back(cell.name);
      to_the_left.push_back(cell.is_text);
      if (!cell.error) continue;
      lines[0].emplace_back();
      to_the_left.push_back(true);
    }
    for (const std::vector<Cell>& cells : shown_) {
      Line& line = lines.emplace_back();
      for (const Cell& cell : std::span(cells).first(width)) {
        line.push_back(cell.value);
        if (cell.error) line.push_back(*cell.error);
      }
    }
    std::string out = align(lines, to_the_left);
    if (wanted > width) out += fmt::format("... more parameters {}\n", kSeeAll);
    if (rows_ > shown_.size())
      out += fmt::format("... {} more {}\n", rows_ - shown_.size(), kSeeAll);
    return out;
  }

  [[nodiscard]] std::string as_list() const {
    const std::vector<Cell>& cells = shown_.front();
    const bool elided = cells.size() > kLongestWholeList;
    std::vector<Line> lines;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (elided && i == kFirstColumnsShown) {
        const std::size_t hidden = cells.size() - kFirstColumnsShown - kLastColumnsShown;
        lines.push_back({"...", fmt::format("{} more {}", hidden, kSeeAll)});
        i += hidden;
      }
      lines.push_back({cells[i].name, cells[i].value + ' ' + cells[i].error.value_or("")});
    }
    return align(lines, {true, true});
  }

  std::unique_ptr<OutputFile> file_;
  std::vector<std::string> overview_;
  bool has_errors_ = false;
  std::vector<std::vector<Cell>> shown_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> make_summary_writer(std::unique_ptr<OutputFile> file,
                                                  std::vector<std::string> overview) {
  return std::make_unique<SummaryWriter>(std::move(file), std::move(overview));
}

}  // namespace swarmfit::formats
