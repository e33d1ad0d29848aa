// Curves in a table, a point to a row.
#include <omp.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "apps/fit/readers/curve_formats.hpp"
#include "apps/fit/readers/curve_groups.hpp"
#include "apps/refuse.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "formats/text_table.hpp"

namespace swarmfit::fit::readers {
namespace {

// With fewer, starting threads costs more than it saves.
constexpr std::size_t kFewestPiecesForThreads = 8;
constexpr std::size_t kRowsInAPiece = 4096;
constexpr std::string_view kExampleDecays =
#include "embedded/data/decays.csv.inc"
    ;

// Scores a row as the header. Any row of words scores a little, so that a message about a missing
// column can list those that the table has.
std::size_t header_score(const std::vector<std::string>& names,
                         const std::vector<std::string>& wanted) {
  std::vector<std::string> lower(names.size());
  std::ranges::transform(names, lower.begin(), lowercase);
  const std::size_t found = std::ranges::count_if(wanted, [&](const std::string& name) {
    return std::ranges::find(lower, lowercase(name)) != lower.end();
  });
  const bool words = std::ranges::none_of(names, [](const std::string& name) {
    return !name.empty() && (formats::cell_number(name, '.') || formats::cell_number(name, ','));
  });
  // An id in a row of numbers may happen to be a column's name.
  if (!words) return found > 1 ? 2 * found : 0;
  return names.empty() ? 0 : 2 * found + 1;
}

formats::TextTable table_of(const CurveData& data, std::vector<std::string> wanted) {
  wanted.insert(wanted.end(), data.by.begin(), data.by.end());
  const auto mark = [&](const std::vector<std::string>& names) {
    return header_score(names, wanted);
  };
  if (!data.file) return {kExampleDecays, "example", mark};
  return data.columns.empty() ? formats::TextTable(*data.file, mark)
                              : formats::TextTable(*data.file, data.columns);
}

class CurveTable final : public CurveSource {
 public:
  CurveTable(const CurveData& data, const std::vector<std::string>& hints,
             const formats::Warn& warn)
      : table_(table_of(data, hints)), warn_(warn), broken_rows_(warn) {
    if (table_.preview().empty()) refuse(name(), "no rows of numbers found");
    if (table_.header().empty()) {
      refuse(name(),
             "no header found in the first 50 rows; add one, or name the columns in the job, as "
             "in columns: [t, counts]");
    }
    if (!data.columns.empty()) require_named_width();
    id_columns_ = find_id_columns(data.by, table_.header(), header_place());
  }

  [[nodiscard]] std::string name() const override { return table_.name(); }
  [[nodiscard]] std::vector<std::string> columns() const override { return table_.header(); }
  [[nodiscard]] std::size_t expected_points() const override { return table_.expected_rows(); }

  Curves read(const std::vector<std::size_t>& columns) override {
    asked_ = columns;
    for (const std::size_t column : asked_) {
      require_unique_name(table_.header(), column, header_place());
    }
    skip_units();
    values_.resize(asked_.size());
    // Reserve generously: untouched pages cost nothing, but growing later would copy everything.
    reserve(table_.expected_rows(), table_.expected_rows() / 4);
    constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
    for (auto rows = table_.next(kAll); !rows.empty(); rows = table_.next(kAll)) add(rows);
    if (rows_ == 0) refuse(name(), "no rows of numbers found");
    return std::move(groups_).finish(std::move(values_), rows_);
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

  void require_named_width() const {
    formats::Cells cells;
    for (const formats::Row& row : table_.preview()) {
      if (table_.split(row, cells)) return;
    }
    refuse(table_.place(table_.preview().back().line),
           "the row has {} cells, but fit.columns names {}", formats::filled_width(cells),
           table_.width());
  }

  [[nodiscard]] auto unreadable_column(const formats::Cells& cells) const {
    return std::ranges::find_if(asked_, [&](std::size_t c) { return !table_.number(cells[c]); });
  }

  // Skips a row of units. Those may be any words, so the row is known by coming first and having no
  // number.
  void skip_units() {
    formats::Cells cells;
    const formats::Row& row = table_.preview().front();
    const bool fits = table_.split(row, cells);
    // 0.5s is a value with its unit, and 1/s a unit.
    const auto is_quantity = [](std::string_view cell) {
      return !cell.empty() && is_digit(cell.front()) && !cell.starts_with("1/");
    };
    if (table_.has_number(cells) || std::ranges::any_of(cells, is_quantity)) return;
    if (!fits || unreadable_column(cells) != asked_.end()) table_.next(1);
  }

  void reserve(std::size_t rows, std::size_t spare) {
    if (values_.empty() || rows <= values_.front().values.capacity()) return;
    require_memory(static_cast<double>(rows * asked_.size() * sizeof(double)),
                   fmt::format("{}: about {} rows", name(), rows));
    for (CurveColumn& column : values_) column.values.reserve(rows + spare);
  }

  void add(std::span<const formats::Row> rows) {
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
      const bool readable = fits && convert_cells(cells, rows_ + row);
      if (!readable) {
        for (CurveColumn& column : values_) column.values[rows_ + row] = formats::kMissing;
        if (rows[row].text.starts_with(fits ? "# " : "#")) continue;  // a comment is a gap
      }
      if (take_id(cells, id) || !has_id) events.push_back({row, false, joined(id)});
      has_id = true;
      if (!readable) events.push_back({row, true, {}});
    }
    return events;
  }

  bool convert_cells(const formats::Cells& cells, std::size_t row) {
    for (std::size_t i = 0; i < asked_.size(); ++i) {
      const std::optional<double> value = table_.number(cells[asked_[i]]);
      if (!value) return false;
      values_[i].values[row] = *value;
    }
    return true;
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
      groups_.mark_broken();
      broken_rows_.report([&] { return fault(row); });
      return;
    }
    // A spreadsheet's merged cells leave the id on a curve's first row alone.
    if (event.id.empty() && warn_ && !std::exchange(has_nameless_, true)) {
      warn_(fmt::format("{}: column {} is empty; all such rows make one curve",
                        table_.place(row.line), excerpt(table_.header()[id_columns_.front()])));
    }
    groups_.start_run(rows_ + event.row, std::move(event.id));
  }

  [[nodiscard]] std::string fault(const formats::Row& row) const {
    formats::Cells cells;
    if (!table_.split(row, cells)) return table_.wrong_width(row, cells);
    return table_.no_number(row, cells, *unreadable_column(cells));
  }

  formats::TextTable table_;
  formats::Warn warn_;
  formats::BrokenRows broken_rows_;
  bool has_nameless_ = false;
  std::vector<std::size_t> id_columns_;
  std::vector<std::size_t> asked_;
  std::vector<CurveColumn> values_;
  CurveGroups groups_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<CurveSource> open_curve_table(const CurveData& data,
                                              const std::vector<std::string>& hints,
                                              const formats::Warn& warn) {
  return std::make_unique<CurveTable>(data, hints, warn);
}

}  // namespace swarmfit::fit::readers
