// Curves in a table, a point to a row.
#include <omp.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "apps/fit/readers/curve_cells.hpp"
#include "apps/fit/readers/curve_formats.hpp"
#include "apps/fit/readers/curve_groups.hpp"
#include "apps/fit/readers/curve_header.hpp"
#include "apps/refuse.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "formats/table_body.hpp"

namespace swarmfit::fit::readers {
namespace {

// With fewer, starting threads costs more than it saves.
constexpr std::size_t kFewestPiecesForThreads = 8;
constexpr std::size_t kRowsInAPiece = 4096;
constexpr double kUnreadable = std::numeric_limits<double>::infinity();
constexpr const char* kBlock = "block";

class CurveTable final : public TableSource {
 public:
  CurveTable(const CurveData& data, const ColumnHints& hints, const formats::Warn& warn)
      : table_(find_table(data, hints)),
        names_(table_.header()),
        is_wide_(data.layout != TableLayout::points),
        warn_(warn),
        broken_rows_(warn),
        cells_(table_, data.missing) {
    const auto asks = [](const auto& names) { return std::ranges::count(names, kBlock) > 0; };
    has_block_ = (asks(hints.names) || asks(data.by)) && !find_column(names_, kBlock);
    if (has_block_) names_.emplace_back(kBlock);
    if (const auto time = find_column(names_, hints.time); time && !hints.time.empty())
      cells_.allow_infinity(*time);
    id_columns_ = find_id_columns(data.by, names_, header_place());
  }

  [[nodiscard]] std::string name() const override { return table_.name(); }
  [[nodiscard]] std::vector<std::string> columns() const override { return names_; }
  [[nodiscard]] std::size_t expected_points() const override { return table_.expected_rows(); }
  [[nodiscard]] bool has_numbers(std::size_t column) const override {
    return cells_.has_numbers(column);
  }

  Curves read(const std::vector<std::size_t>& columns) override {
    asked_ = columns;
    formats::TableBody body = open_body();
    values_.resize(asked_.size());
    // Reserve generously: untouched pages cost nothing, but growing later would copy everything.
    reserve(table_.expected_rows(), table_.expected_rows() / 4);
    for (auto rows = body.next(); !rows.empty(); rows = body.next()) add(rows, body.block());
    if (rows_ == 0) refuse(name(), "no rows of numbers found");
    tell(body.note());
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      cells_.finish(asked_[i], values_[i].values);
      if (cells_.has_clock_times(asked_[i])) mind_midnight(asked_[i], values_[i].values);
    }
    return std::move(groups_).finish(std::move(values_), rows_, places());
  }

 private:
  // Something that a thread found, to be handled later in the order of the rows: a new id, or a
  // broken row.
  struct Event {
    std::size_t row;
    bool broken;
    std::string id;
  };

  [[nodiscard]] std::string header_place() const {
    return table_.header_line() == 0 ? name() : table_.place(table_.header_line());
  }

  void tell(const std::string& warning) const {
    if (warn_ && !warning.empty()) warn_(warning);
  }

  formats::TableBody open_body() {
    std::vector<std::size_t> own = asked_;
    std::erase(own, table_.width());
    std::size_t needed = 0;
    for (const std::size_t column : own) {
      // Two curves may have one name, but the job could not tell two of its columns apart.
      if (!is_wide_) require_unique_name(names_, column, header_place());
      needed = std::max(needed, column + 1);
    }
    table_.allow_short_rows(needed);
    table_.require_clear_marks(own);
    return {table_, own, std::bind_front(&CurveCells::read, &cells_)};
  }

  [[nodiscard]] CurveGroups::Place places() const {
    return [name = name(), jumps = jumps_](std::size_t row) {
      const auto [first, line] = *--std::ranges::upper_bound(jumps, row, {}, &Jump::first);
      return fmt::format("{}:{}", name, line + row - first);
    };
  }

  void mind_midnight(std::size_t column, std::span<const double> times) const {
    constexpr double kEvening = 18 * 3600;
    constexpr double kDay = 24 * 3600;
    const auto wraps = std::ranges::adjacent_find(times, [](double before, double after) {
      return before < kDay && before - after > kEvening;
    });
    if (wraps == times.end() || !id_columns_.empty()) return;
    tell(fmt::format("{}: column {} starts again after midnight; add the date to it",
                     places()(wraps - times.begin() + 1), excerpt(names_[column])));
  }

  void reserve(std::size_t rows, std::size_t spare) {
    if (values_.empty() || rows <= values_.front().values.capacity()) return;
    require_memory(static_cast<double>(rows * asked_.size() * sizeof(double)),
                   fmt::format("{}: about {} rows", name(), rows));
    for (CurveColumn& column : values_) column.values.reserve(rows + spare);
  }

  void add(std::span<const formats::Row> rows, std::size_t block) {
    if (std::exchange(block_, block) != block) {
      block_text_ = std::to_string(block);
      curves_before_block_ = groups_.count();
      if (id_columns_.empty()) mind_pooling(rows.front());
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i == 0 || rows[i].line != rows[i - 1].line + 1)
        jumps_.emplace_back(rows_ + i, rows[i].line);
    }
    reserve(rows_ + rows.size(), rows_);
    for (CurveColumn& column : values_) column.values.resize(rows_ + rows.size());
    std::vector<std::vector<Event>> events((rows.size() + kRowsInAPiece - 1) / kRowsInAPiece);
    const int threads = events.size() < kFewestPiecesForThreads ? 1 : omp_get_max_threads();
    in_parallel(events.size(), threads, [&](std::size_t first, std::size_t last) {
      for (std::size_t piece = first; piece < last; ++piece) {
        const std::size_t start = piece * kRowsInAPiece;
        events[piece] = convert(rows, start, std::min(start + kRowsInAPiece, rows.size()));
      }
    });
    for (std::vector<Event>& piece : events) {
      for (Event& event : piece) record(event, rows[event.row]);
    }
    rows_ += rows.size();
  }

  std::vector<Event> convert(std::span<const formats::Row> rows, std::size_t first,
                             std::size_t last) {
    std::vector<Event> events;
    formats::Cells cells;
    formats::Cells id(id_columns_.size());
    bool has_id = id_columns_.empty();
    for (std::size_t row = first; row < last; ++row) {
      const bool fits = table_.split(rows[row], cells);
      if (has_block_) {
        cells.resize(table_.width());
        cells.emplace_back(block_text_);
      }
      const bool readable = fits && convert_cells(cells, rows_ + row);
      if (!readable) {
        const bool is_comment = rows[row].text.starts_with(fits ? "# " : "#");
        const double filling = is_wide_ && !is_comment ? kUnreadable : formats::kMissing;
        if (is_comment || !fits || !is_wide_) {
          for (CurveColumn& column : values_) column.values[rows_ + row] = filling;
        }
        if (is_comment) continue;  // it is a gap
      }
      if (take_id(cells, id) || !has_id) events.push_back({row, false, joined(id)});
      has_id = true;
      if (!readable) events.push_back({row, true, {}});
    }
    return events;
  }

  bool convert_cells(const formats::Cells& cells, std::size_t row) {
    bool is_readable = true;
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      const std::optional<double> value = cells_.read(asked_[i], cells[asked_[i]]);
      is_readable = is_readable && value;
      values_[i].values[row] = value.value_or(kUnreadable);
    }
    return is_readable;
  }

  // Returns whether the id changed.
  bool take_id(const formats::Cells& cells, formats::Cells& id) const {
    bool changed = false;
    for (std::size_t i = 0; i < id.size(); ++i) {
      const std::string_view part = id_columns_[i] < cells.size() ? cells[id_columns_[i]] : "";
      changed = changed || part != id[i];
      id[i] = part;
    }
    return changed;
  }

  static std::string joined(const formats::Cells& id) {
    std::string text = formats::unquote(id.front());
    for (std::size_t i = 1; i < id.size(); ++i) text += kIdJoint + formats::unquote(id[i]);
    return text;
  }

  void record(Event& event, const formats::Row& row) {
    if (event.broken) {
      if (!is_wide_) groups_.mark_broken();
      broken_rows_.report([&] { return fault(row); });
      return;
    }
    // A spreadsheet's merged cells leave the id on a curve's first row alone.
    if (event.id.empty() && warn_ && !std::exchange(has_nameless_, true)) {
      warn_(fmt::format("{}: column {} is empty; all such rows make one curve",
                        table_.place(row.line), excerpt(names_[id_columns_.front()])));
    }
    groups_.start_run(rows_ + event.row, std::move(event.id));
    if (groups_.latest() < curves_before_block_) mind_pooling(row);
  }

  void mind_pooling(const formats::Row& row) {
    if (has_block_ || std::exchange(has_pooled_, true)) return;
    tell(fmt::format(
        "{}: the header is repeated above this row, and the tables are pooled; to fit each by "
        "itself, add block to fit.by",
        table_.place(row.line)));
  }

  [[nodiscard]] std::string fault(const formats::Row& row) const {
    formats::Cells cells;
    if (!table_.split(row, cells)) return table_.wrong_width(row, cells);
    const std::size_t column = *std::ranges::find_if(
        asked_, [&](std::size_t c) { return c < table_.width() && !cells_.read(c, cells[c]); });
    return table_.no_number(row, cells, column) + cells_.advice(column, cells[column]);
  }

  // A row whose line does not follow that of the row before, and its line.
  using Jump = std::pair<std::size_t, std::size_t>;

  formats::TextTable table_;
  std::vector<std::string> names_;
  bool is_wide_;
  formats::Warn warn_;
  formats::BrokenRows broken_rows_;
  CurveCells cells_;
  bool has_nameless_ = false;
  bool has_block_ = false;  // as a last column
  bool has_pooled_ = false;
  std::size_t block_ = 0;
  std::string block_text_ = "0";
  std::size_t curves_before_block_ = 0;
  std::vector<Jump> jumps_;
  std::vector<std::size_t> id_columns_;
  std::vector<std::size_t> asked_;
  std::vector<CurveColumn> values_;
  CurveGroups groups_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<TableSource> open_curve_table(const CurveData& data, const ColumnHints& hints,
                                              const formats::Warn& warn) {
  return std::make_unique<CurveTable>(data, hints, warn);
}

}  // namespace swarmfit::fit::readers
