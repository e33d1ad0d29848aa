// Results as CSV that is safe to open in a spreadsheet.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "formats/result_formats.hpp"

namespace swarmfit::formats {
namespace {

bool spreadsheet_would_run(std::string_view text) {
  return text.find_first_of("=+-@") == 0 && !parse_number(text);
}

// Semicolons and tabs need quotes too, since spreadsheets in other locales split at them.
bool needs_quotes(std::string_view text) {
  const auto is_special = [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  return std::ranges::any_of(text, is_special) || trim(text).size() != text.size();
}

void append_text(std::string_view text, std::string& out) {
  const bool quoted = needs_quotes(text);
  if (quoted) out += '"';
  if (spreadsheet_would_run(text)) out += '\'';
  for (const char c : text) {
    if (c == '"') out += '"';
    out += c;
  }
  if (quoted) out += '"';
}

class CsvWriter final : public ResultWriter {
 public:
  explicit CsvWriter(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  void begin(const Table& no_rows) override {
    std::string header;
    for (const Column& column : no_rows.columns()) {
      append_text(column.name, header);
      header += ',';
    }
    header.back() = '\n';
    file_->write(header);
  }

  void write(const Table& block) override {
    const auto append_row = [&](std::size_t row, std::string& out) {
      for (const Column& column : block.columns()) {
        if (column.is_text()) {
          append_text(column.texts[row], out);
        } else if (const double value = column.numbers[row]; !std::isnan(value)) {
          append_number(value, column.kind, out);
        }
        out += ',';
      }
      out.back() = '\n';
    };
    write_rows(block, append_row, *file_);
  }

  std::filesystem::path finish(const RunSummary& summary) override {
    return summary.interrupted ? file_->commit_partial() : file_->commit();
  }

 private:
  std::unique_ptr<OutputFile> file_;
};

}  // namespace

std::unique_ptr<ResultWriter> make_csv_writer(std::unique_ptr<OutputFile> file) {
  return std::make_unique<CsvWriter>(std::move(file));
}

}  // namespace swarmfit::formats
