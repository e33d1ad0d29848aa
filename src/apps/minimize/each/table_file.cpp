// A table of problems in a text file, such as CSV.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "apps/minimize/each/table.hpp"
#include "apps/refuse.hpp"
#include "base/memory.hpp"
#include "base/parallel.hpp"
#include "formats/text_table.hpp"
#include "formula/tokens.hpp"

namespace swarmfit::each {
namespace {

// The header is the row of words with the most names that a formula could use.
std::size_t header_score(const std::vector<std::string>& names) {
  const bool has_number = std::ranges::any_of(names, [](const std::string& name) {
    const auto number = formats::cell_number(name, '.');
    return number && !std::isnan(*number);
  });
  return has_number ? 0 : std::ranges::count_if(names, formula::is_plain_name);
}

class TableFile final : public TableReader {
 public:
  explicit TableFile(const std::filesystem::path& file) : text_(file, header_score) {
    if (text_.preview().empty()) refuse(name(), "no rows of numbers found");
    if (text_.header().empty()) refuse(name(), "no header found; add a row that names the columns");
    for (const std::string& heading : text_.header()) columns_.push_back({heading});
  }

  [[nodiscard]] std::string name() const override { return text_.name(); }
  [[nodiscard]] const std::vector<TableColumn>& columns() const override { return columns_; }

  ProblemTable read(std::span<const std::size_t> used, formats::BrokenRows& broken) override {
    used_ = used;
    table_.width = used.size();
    const auto rows_expected = static_cast<double>(text_.expected_rows());
    require_memory(rows_expected * static_cast<double>(used.size() * sizeof(double)),
                   fmt::format("{}: about {} rows", name(), rows_expected));
    constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
    for (auto rows = text_.next(kAll); !rows.empty(); rows = text_.next(kAll)) {
      std::vector<formats::Row> kept(rows.begin(), rows.end());
      std::erase_if(kept, [](const formats::Row& row) { return row.text.starts_with("# "); });
      add(kept, broken);
    }
    if (table_.rows == 0) refuse(name(), "no rows of numbers found");
    if (id_column_) table_.id = [ids = std::move(ids_)](std::size_t row) { return ids[row]; };
    return std::move(table_);
  }

 private:
  void add(std::span<const formats::Row> rows, formats::BrokenRows& broken) {
    constexpr double kWorkOfACell = 100;
    const std::size_t first = std::exchange(table_.rows, table_.rows + rows.size());
    table_.numbers.resize(table_.rows * table_.width);
    table_.is_bad.resize(table_.rows);
    if (id_column_) ids_.resize(table_.rows);
    const double work = kWorkOfACell * static_cast<double>(rows.size() * columns_.size());
    in_parallel(rows.size(), threads_for(work, omp_get_max_threads()),
                [&](std::size_t from, std::size_t to) {
                  formats::Cells cells;
                  for (std::size_t i = from; i < to; ++i) convert(rows[i], first + i, cells);
                });
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (table_.is_bad[first + i] != 0) broken.report([&] { return fault(rows[i]); });
    }
  }

  void convert(const formats::Row& text, std::size_t row, formats::Cells& cells) {
    bool is_good = text_.split(text, cells);
    for (std::size_t k = 0; k < used_.size() && is_good; ++k) {
      const double number = text_.number(cells[used_[k]]).value_or(formats::kMissing);
      table_.numbers[row * table_.width + k] = number;
      is_good = std::isfinite(number);
    }
    table_.is_bad[row] = is_good ? 0 : 1;
    if (id_column_ && *id_column_ < cells.size()) ids_[row] = formats::unquote(cells[*id_column_]);
  }

  [[nodiscard]] std::string fault(const formats::Row& row) const {
    formats::Cells cells;
    if (!text_.split(row, cells)) return text_.wrong_width(row, cells);
    const std::size_t column = *std::ranges::find_if(used_, [&](std::size_t place) {
      return !std::isfinite(text_.number(cells[place]).value_or(formats::kMissing));
    });
    if (!text_.number(cells[column])) return text_.no_number(row, cells, column);
    return fmt::format("{}: column {} is empty", text_.place(row.line),
                       excerpt(columns_[column].name));
  }

  formats::TextTable text_;
  std::optional<std::size_t> id_column_ = text_.column("id");
  std::vector<TableColumn> columns_;
  std::span<const std::size_t> used_;
  ProblemTable table_;
  std::vector<std::string> ids_;
};

}  // namespace

std::unique_ptr<TableReader> open_table_file(const TableInput& input) {
  return std::make_unique<TableFile>(input.file);
}

}  // namespace swarmfit::each
