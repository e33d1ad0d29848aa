// A table of problems whose columns are lists in the job, .npy files or arrays in memory.
#include <algorithm>
#include <cmath>
#include <optional>

#include "apps/minimize/each/table.hpp"
#include "apps/refuse.hpp"
#include "base/memory.hpp"
#include "formats/cells.hpp"
#include "formats/npy_file.hpp"

namespace swarmfit::each {
namespace {

using CellTexts = std::function<std::string(std::size_t)>;

// One column, whatever holds it.
class ColumnSource {
 public:
  explicit ColumnSource(const ColumnInput& input) : input_(input) {
    if (input.array) {
      npy_.emplace(input.origin, *input.array);
    } else if (!input.file.empty()) {
      npy_.emplace(input.file);
    }
    shape_ = npy_ ? npy_->shape() : std::vector{input.cells.size()};
    constexpr std::size_t kLongestVector = 1'000'000;
    if (shape_.empty() || shape_.size() > 2 || (npy_ && npy_->is_structured()) ||
        (shape_.size() == 2 && (shape_[1] == 0 || shape_[1] > kLongestVector))) {
      refuse(input.origin,
             "the array's shape is ({}); expected (rows), or (rows, size) for vectors of 1 to {}",
             fmt::join(shape_, ", "), kLongestVector);
    }
  }

  [[nodiscard]] std::size_t rows() const { return shape_[0]; }
  [[nodiscard]] int size() const { return shape_.size() == 2 ? static_cast<int>(shape_[1]) : 0; }

  // The cells in the order in which they are stored.
  CellTexts texts() {
    if (!npy_) return [cells = input_.cells](std::size_t i) { return cells[i]; };
    const formats::NpyField& field = npy_->fields().front();
    if (!field.type.is_text()) npy_->require_numbers(field);
    return [type = field.type, bytes = npy_->read_elements(field, 0, rows() * width())](
               std::size_t i) { return type.text(&bytes[i * type.size()]); };
  }

  // `first` is the place of its first cell in the table's numbers.
  void read_into(double* first, std::size_t pitch) {
    const bool has_numbers = npy_ && !npy_->fields().front().type.is_text();
    const CellTexts text = has_numbers ? nullptr : texts();
    const auto read = [&](std::size_t from, std::size_t count, double* into, std::size_t stride) {
      if (has_numbers) {
        npy_->read_numbers(npy_->fields().front(), from, count, into, stride);
        return;
      }
      for (std::size_t i = 0; i < count; ++i) {
        into[i * stride] =
            formats::cell_number(trim(text(from + i)), '.').value_or(formats::kMissing);
      }
    };
    if (width() == 1 || (npy_ && npy_->fortran_order())) {
      for (std::size_t k = 0; k < width(); ++k) read(k * rows(), rows(), first + k, pitch);
    } else {
      constexpr std::size_t kNumbersAtOnce = 1 << 16;
      const std::size_t at_once = kNumbersAtOnce / width() + 1;
      std::vector<double> block(std::min(at_once, rows()) * width());
      for (std::size_t i = 0; i < rows(); ++i) {
        if (i % at_once == 0)
          read(i * width(), std::min(at_once, rows() - i) * width(), block.data(), 1);
        std::copy_n(&block[i % at_once * width()], width(), first + i * pitch);
      }
    }
  }

  [[nodiscard]] std::size_t width() const { return std::max(size(), 1); }

 private:
  const ColumnInput& input_;
  std::optional<formats::NpyFile> npy_;
  std::vector<std::size_t> shape_;
};

class TableOfColumns final : public TableReader {
 public:
  explicit TableOfColumns(const TableInput& input) : input_(input) {
    sources_.reserve(input.columns.size());
    for (const ColumnInput& column : input.columns) {
      const ColumnSource& source = sources_.emplace_back(column);
      if (source.rows() == 0) refuse(column.origin, "it has no rows");
      if (source.rows() != sources_[0].rows()) {
        refuse(column.origin, "it has {}, and {} has {}", counted(source.rows(), "row"),
               excerpt(input.columns[0].name), sources_[0].rows());
      }
      columns_.push_back({column.name, source.size()});
    }
  }

  [[nodiscard]] std::string name() const override { return input_.origin; }
  [[nodiscard]] const std::vector<TableColumn>& columns() const override { return columns_; }

  ProblemTable read(std::span<const std::size_t> used, formats::BrokenRows& broken) override {
    ProblemTable table;
    table.rows = sources_[0].rows();
    std::vector<std::size_t> owners;  // the column of each number in a row
    for (const std::size_t column : used)
      owners.insert(owners.end(), sources_[column].width(), column);
    table.width = owners.size();
    require_memory(
        static_cast<double>(table.rows) * static_cast<double>(table.width * sizeof(double)),
        fmt::format("{}: {} rows", name(), table.rows));
    table.numbers.resize(table.rows * table.width);
    for (std::size_t place = 0; place < table.width; place += sources_[owners[place]].width()) {
      sources_[owners[place]].read_into(&table.numbers[place], table.width);
    }
    const auto id = std::ranges::find_if(columns_, [](const TableColumn& column) {
      return lowercase(column.name) == "id" && column.size == 0;
    });
    if (id != columns_.end()) table.id = sources_[id - columns_.begin()].texts();

    table.is_bad.resize(table.rows);
    for (std::size_t i = 0; i < table.numbers.size(); ++i) {
      if (std::isfinite(table.numbers[i]) || table.is_bad[i / table.width] != 0) continue;
      table.is_bad[i / table.width] = 1;
      broken.report([&] {
        return fmt::format("{}: row {} has no finite number",
                           input_.columns[owners[i % table.width]].origin, i / table.width);
      });
    }
    return table;
  }

 private:
  const TableInput& input_;
  std::vector<ColumnSource> sources_;
  std::vector<TableColumn> columns_;
};

}  // namespace

std::unique_ptr<TableReader> open_table_columns(const TableInput& input) {
  return std::make_unique<TableOfColumns>(input);
}

}  // namespace swarmfit::each
