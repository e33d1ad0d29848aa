// Results for other programs, as CSV or JSON.
#include "formats/result_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <exception>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

// Writes the rows in order. Those of a large block are formatted on every thread.
void write_rows(const Table& table, const auto& append_row, OutputFile& file) {
  constexpr std::size_t kCellsInAPiece = 16'384;  // about what a core's cache holds as text
  constexpr std::size_t kFewestCellsForThreads = 4 * kCellsInAPiece;
  const std::size_t cells = table.rows() * table.columns().size();
  if (cells == 0) return;
  const std::size_t piece = std::max<std::size_t>(kCellsInAPiece * table.rows() / cells, 1);

  std::exception_ptr failure;  // an exception may not leave a parallel region
#pragma omp parallel if (cells >= kFewestCellsForThreads && table.rows() > piece)
  {
    std::string text;
    // One thread writes its piece while the others format theirs.
#pragma omp for ordered schedule(dynamic)
    for (std::size_t first = 0; first < table.rows(); first += piece) {
      text.clear();
      const std::size_t end = std::min(first + piece, table.rows());
      for (std::size_t row = first; row < end; ++row) append_row(row, text);
#pragma omp ordered
      try {
        if (!failure) file.write(text);
      } catch (const MachineError&) {
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

// CSV must be safe to open in a spreadsheet.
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

void append_csv_text(std::string_view text, std::string& out) {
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
  using ResultWriter::ResultWriter;

  void begin(const Table& no_rows) override {
    std::string header;
    for (const Column& column : no_rows.columns()) {
      append_csv_text(column.name, header);
      header += ',';
    }
    header.back() = '\n';
    file_.write(header);
  }

  void write(const Table& block) override {
    const auto append_row = [&](std::size_t row, std::string& out) {
      for (const Column& column : block.columns()) {
        if (column.is_text()) {
          append_csv_text(column.texts[row], out);
        } else if (const double value = column.numbers[row]; !std::isnan(value)) {
          append_number(value, column.kind, out);
        }
        out += ',';
      }
      out.back() = '\n';
    };
    write_rows(block, append_row, file_);
  }
};

using OrderedJson = nlohmann::ordered_json;

// Bytes that are not UTF-8 become U+FFFD.
std::string dump(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

void append_json_text(const std::string& text, std::string& out) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).push_back('"');
  } else {
    out += dump(text);
  }
}

// The rows, then the timings and the job that made them.
class JsonWriter final : public ResultWriter {
 public:
  JsonWriter(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs)
      : ResultWriter(path, inputs) {
    file_.write("{\n  \"results\": [");
  }

  void begin(const Table& no_rows) override {
    for (const Column& column : no_rows.columns()) {
      keys_.push_back(fmt::format("{}{}:", keys_.empty() ? "" : ",", dump(column.name)));
    }
  }

  void write(const Table& block) override {
    const auto append_row = [&](std::size_t row, std::string& out) {
      out += rows_written_ + row == 0 ? "\n    {" : ",\n    {";
      auto key = keys_.begin();
      for (const Column& column : block.columns()) {
        out += *key++;
        if (column.is_text()) {
          append_json_text(column.texts[row], out);
        } else if (const double value = column.numbers[row]; std::isfinite(value)) {
          append_number(value, column.kind, out);
        } else {
          out += "null";
        }
      }
      out += '}';
    };
    write_rows(block, append_row, file_);
    rows_written_ += block.rows();
  }

  std::filesystem::path finish(const RunSummary& summary) override {
    OrderedJson timing;
    for (const auto& [name, phase] : kTimingNames) timing[name] = summary.timing.*phase;
    file_.write(fmt::format(
        "\n  ],\n  \"timing\": {},\n  \"job\": {},\n  \"device\": {},\n  \"version\": {}\n}}\n",
        dump(timing), summary.job_as_json(), dump(summary.device), dump(summary.version)));
    return ResultWriter::finish(summary);
  }

 private:
  std::vector<std::string> keys_;  // each with its punctuation
  std::size_t rows_written_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> open_results(const std::filesystem::path& output,
                                           const std::vector<std::filesystem::path>& inputs,
                                           std::vector<std::string> overview) {
  if (output.empty()) return open_summary(std::move(overview));
  const std::string extension = lowercase(output.extension().string());
  if (extension == ".json") return std::make_unique<JsonWriter>(output, inputs);
  auto csv = std::make_unique<CsvWriter>(output, inputs);  // its errors say more than the one below
  if (extension == ".csv" || OutputFile::is_stream(output)) return csv;
  throw InputError("cannot write " + output.string() + ": the name must end in .csv or .json");
}

void append_number(double value, ColumnKind kind, std::string& out) {
  std::array<char, 32> digits{};
  const bool integer = kind == ColumnKind::integer && std::abs(value) < 0x1p63;
  const char* const end =
      integer ? fmt::format_to(digits.data(), FMT_COMPILE("{}"), static_cast<std::int64_t>(value))
              : fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  out.append(digits.data(), end - digits.data());
}

}  // namespace swarmfit::formats
