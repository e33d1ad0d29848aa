// Results for a person at a terminal: a few rows, a few columns, and the timings.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "base/text.hpp"
#include "formats/result_writer.hpp"

namespace swarmfit::formats {
namespace {

constexpr std::size_t kRowsShown = 10;
constexpr std::size_t kTableColumnsShown = 9;
constexpr std::size_t kLongestWholeList = 35;
constexpr std::string_view kSeeAll = "(--output FILE writes them all)";
// A longer list shows its two ends: the status and the cost come first, and the counts last.
constexpr std::size_t kFirstColumnsShown = 12;
constexpr std::size_t kLastColumnsShown = 6;

// An overview gives larger numbers an exponent, to keep its columns narrow.
constexpr double kWidestFixed = 1e7;

std::string describe_timing(const RunSummary& summary) {
  const Timing& timing = summary.timing;
  std::string out =
      fmt::format("{} on {} in {:.2f} ms\nsetup {:.2f} ms, ", counted(summary.rows, "row"),
                  summary.device, timing.total_ms, timing.setup_ms);
  if (timing.upload_ms > 0) out += fmt::format("upload {:.2f} ms, ", timing.upload_ms);
  out += fmt::format("search {:.2f} ms ({:.2f} us an iteration), polish {:.2f} ms",
                     timing.search_ms, timing.per_iteration_us, timing.polish_ms);
  if (timing.download_ms > 0) out += fmt::format(", download {:.2f} ms", timing.download_ms);
  return out + '\n';
}

class SummaryWriter final : public ResultWriter {
 public:
  explicit SummaryWriter(std::vector<std::string> overview)
      : ResultWriter("-", {}), overview_(std::move(overview)) {}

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
    if (rows_ > 0) file_.write((rows_ == 1 && !is_overview() ? as_list() : as_table()) + '\n');
    file_.write(describe_timing(summary));
    return file_.commit();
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
    // A table of estimates shows nothing else after the first of them.
    std::vector<std::vector<Cell>> rows = shown_;
    for (std::vector<Cell>& cells : rows) {
      const auto is_plain = [](const Cell& cell) { return !cell.error; };
      cells.erase(std::remove_if(std::ranges::find_if_not(cells, is_plain), cells.end(), is_plain),
                  cells.end());
    }
    const std::vector<Cell>& first = rows.front();
    const std::size_t wanted = first.size();
    const std::size_t width = is_overview() ? wanted : std::min(wanted, kTableColumnsShown);
    TextRows lines(1);
    std::vector<bool> to_the_left;
    for (const Cell& cell : std::span(first).first(width)) {
      lines[0].push_back(cell.name);
      to_the_left.push_back(cell.is_text);
      if (!cell.error) continue;
      lines[0].emplace_back();
      to_the_left.push_back(true);
    }
    for (const std::vector<Cell>& cells : rows) {
      std::vector<std::string>& line = lines.emplace_back();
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
    TextRows lines;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (elided && i == kFirstColumnsShown) {
        const std::size_t hidden = cells.size() - kFirstColumnsShown - kLastColumnsShown;
        lines.push_back({"...", fmt::format("{} more {}", hidden, kSeeAll)});
        i += hidden;
      }
      if (cells[i].name == "doubt" && cells[i].value.empty()) continue;
      if (cells[i].name == "nllh" && cells[i].value == "-") continue;
      lines.push_back({cells[i].name, cells[i].value + ' ' + cells[i].error.value_or("")});
    }
    return align(lines, {true, true});
  }

  std::vector<std::string> overview_;
  bool has_errors_ = false;
  std::vector<std::vector<Cell>> shown_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> open_summary(std::vector<std::string> overview) {
  return std::make_unique<SummaryWriter>(std::move(overview));
}

RoundedEstimate round_estimate(double value, double sd) {
  if (std::isnan(value)) return {.value = "-", .error = ""};
  const std::string error = std::isnan(sd) ? "" : fmt::format("± {:.2g}", sd);
  if (!std::isnormal(sd) || !std::isfinite(value)) return {fmt::format("{:.7g}", value), error};
  const auto decade = [](double x) { return std::floor(std::log10(std::abs(x))); };
  const double digits = decade(value) - decade(sd) + 2;
  if (sd < 1e-5 || sd >= 1e6 || digits > 15) {
    return {fmt::format("{:.{}g}", value, static_cast<int>(std::clamp(digits, 3.0, 12.0))), error};
  }
  const int decimals = static_cast<int>(std::max(1 - decade(sd), 0.0));
  return {fmt::format("{:.{}f}", value, decimals), fmt::format("± {:.{}f}", sd, decimals)};
}

}  // namespace swarmfit::formats
