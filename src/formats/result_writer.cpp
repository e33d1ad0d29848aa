// Results for other programs, as CSV or JSON.
#include "formats/result_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

// Passes on the text of the rows, in order. If no worker has printed them, every thread does.
void pass_rows(const Table& table, RowFormat format, const auto& write) {
  constexpr std::size_t kCellsInAPiece = 16'384;  // about what a core's cache holds as text
  constexpr std::size_t kFewestCellsForThreads = 4 * kCellsInAPiece;
  const std::size_t cells = table.rows() * table.columns().size();
  if (cells == 0) return;
  if (!table.printed.empty()) return write(table.printed);
  const std::size_t piece = std::max<std::size_t>(kCellsInAPiece * table.rows() / cells, 1);

  std::exception_ptr failure;  // an exception may not leave a parallel region
#pragma omp parallel if (cells >= kFewestCellsForThreads && table.rows() > piece)
  {
    std::string text;
    // One thread writes its piece while the others format theirs.
#pragma omp for ordered schedule(dynamic)
    for (std::size_t first = 0; first < table.rows(); first += piece) {
      text.clear();
      append_rows(table, first, std::min(first + piece, table.rows()), format, text);
#pragma omp ordered
      try {
        if (!failure) write(text);
      } catch (const MachineError&) {
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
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
    pass_rows(block, row_format(), [this](std::string_view text) { file_.write(text); });
  }

  [[nodiscard]] RowFormat row_format() const override { return RowFormat::csv; }
};

// The rows, then the timings and the job that made them.
class JsonWriter final : public ResultWriter {
 public:
  JsonWriter(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs)
      : ResultWriter(path, inputs) {
    file_.write("{\n  \"results\": [");
  }

  void begin(const Table& /*no_rows*/) override {}

  void write(const Table& block) override {
    pass_rows(block, row_format(), [this](std::string_view text) {
      // No comma comes before the first row.
      file_.write(text.substr(std::exchange(has_rows_, true) ? 0 : 1));
    });
  }

  [[nodiscard]] RowFormat row_format() const override { return RowFormat::json; }

  std::filesystem::path finish(const RunSummary& summary) override {
    nlohmann::ordered_json timing;
    for (const auto& [name, phase] : kTimingNames) timing[name] = summary.timing.*phase;
    file_.write(fmt::format(
        "\n  ],\n  \"timing\": {},\n  \"job\": {},\n  \"device\": {},\n  \"version\": {}\n}}\n",
        timing.dump(), summary.job_as_json(), json_text(summary.device),
        json_text(summary.version)));
    return ResultWriter::finish(summary);
  }

 private:
  bool has_rows_ = false;
};

}  // namespace

std::unique_ptr<ResultWriter> open_results(const std::filesystem::path& output,
                                           const std::vector<std::filesystem::path>& inputs,
                                           std::vector<std::string> overview) {
  if (output.empty()) return open_summary(std::move(overview));
  const std::string extension = lowercase(output.extension().string());
  if (extension == ".json") return std::make_unique<JsonWriter>(output, inputs);
  if (extension == ".npz") return open_npz(output, inputs);
  auto csv = std::make_unique<CsvWriter>(output, inputs);  // its errors say more than the one below
  if (extension == ".csv" || OutputFile::is_stream(output)) return csv;
  throw InputError("cannot write " + output.string() +
                   ": the name must end in .csv, .json or .npz");
}

}  // namespace swarmfit::formats
