#include "apps/minimize/black_box/history_file.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <limits>

#include "formats/output_file.hpp"
#include "formats/row_text.hpp"
#include "formats/text_table.hpp"

namespace swarmfit::black_box {
namespace {

namespace fs = std::filesystem;

std::size_t score_as_header(const std::vector<std::string>& names) {
  const auto is_number = [](const std::string& name) { return parse_number(name).has_value(); };
  return std::ranges::any_of(names, is_number) ? 0 : names.size();
}

// The writer puts an apostrophe before a text that a spreadsheet would run.
std::string text_in(std::string_view cell) {
  std::string text = formats::unquote(cell);
  const bool is_guarded =
      text.size() > 1 && text[0] == '\'' && std::strchr("=+-@", text[1]) != nullptr;
  return is_guarded ? text.substr(1) : text;
}

std::string text_with_header(const Table& table) {
  std::string text;
  for (const Column& column : table.columns()) {
    formats::append_csv_text(column.name, text);
    text += ',';
  }
  text.back() = '\n';
  return text + formats::print_rows(table, RowFormat::csv);
}

fs::path free_name_beside(const fs::path& path) {
  for (int number = 1;; ++number) {
    fs::path name = path;
    name.replace_extension(fmt::format("{}{}", number, path.extension().string()));
    if (!fs::exists(name)) return name;
  }
}

}  // namespace

HistoryText read_history(const fs::path& file, const History& history, const formats::Warn& warn) {
  formats::TextTable text(file, score_as_header);
  if (text.header().empty()) {
    throw InputError(text.name() + ": no header found; a history has a row that names the columns");
  }
  std::vector<Column> columns;
  for (const std::string& name : text.header()) {
    columns.push_back(
        {name, history.is_text(name) ? ColumnKind::text : ColumnKind::number, {}, {}});
  }
  HistoryText read;
  const auto leave_out = [&](const std::string& cause) {
    if (std::exchange(read.is_whole, false))
      warn(cause + "; that is left out, as are others like it");
  };
  std::size_t rows = 0;
  formats::Cells cells;
  constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
  for (auto block = text.next(kAll); !block.empty(); block = text.next(kAll)) {
    for (const formats::Row& row : block) {
      if (!text.split(row, cells)) {
        leave_out(text.wrong_width(row, cells));
        continue;
      }
      ++rows;
      cells.resize(columns.size());
      for (std::size_t k = 0; k < columns.size(); ++k) {
        if (columns[k].is_text()) {
          columns[k].texts.push_back(text_in(cells[k]));
          continue;
        }
        const std::optional<double> number = text.number(cells[k]);
        if (!number) leave_out(text.no_number(row, cells, k));
        columns[k].numbers.push_back(number.value_or(not_a_number()));
      }
    }
  }
  read.table = Table(rows);
  for (Column& column : columns) {
    if (column.is_text())
      std::ranges::move(column.texts, read.table.add_texts(column.name).begin());
    if (!column.is_text())
      std::ranges::copy(column.numbers, read.table.add_numbers(column.name).begin());
  }
  return read;
}

HistoryFile::HistoryFile(fs::path path, const History& history, bool includes_old,
                         const std::vector<fs::path>& inputs, const formats::Warn& warn)
    : path_(std::move(path)), history_(history) {
  if (formats::OutputFile::is_stream(path_)) {
    throw InputError(path_.string() + ": a history must be a file");
  }
  // This refuses a bad name before anything is moved.
  std::ignore = formats::OutputFile(path_, inputs);
  if (std::error_code absent; !includes_old && fs::file_size(path_, absent) > 0 && !absent) {
    const fs::path kept = free_name_beside(path_);
    fs::copy_file(path_, kept);
    warn(fmt::format("{} had calls that this run does not take over, so it is kept as {}",
                     path_.string(), kept.string()));
  }
  rewrite();
}

void HistoryFile::rewrite() {
  formats::OutputFile fresh(path_, {});
  const Table table = history_.table(history_.log.records());
  fresh.write(text_with_header(table));
  fresh.sync();
  fresh.commit();
  header_ = history_.table({});
  stream_ = std::ofstream(path_, std::ios::app);
}

void HistoryFile::append(std::span<const Record> records) {
  Table table = history_.table(records);
  if (table.columns().size() > header_.columns().size()) {
    // An output has appeared. It gets a column while all calls are still in memory.
    if (!history_.log.is_full()) {
      rewrite();
      return;
    }
    table.take_columns_of(header_);
  }
  stream_ << formats::print_rows(table, RowFormat::csv) << std::flush;
  if (!stream_) {
    throw MachineError(
        fmt::format("{}: cannot write it: {}", path_.string(), std::strerror(errno)));
  }
}

}  // namespace swarmfit::black_box
