// Chooses the writer for an output, and formats numbers and blocks of rows for all of them.
#include "formats/result_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <exception>
#include <utility>

#include "base/text.hpp"
#include "formats/result_formats.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {

std::unique_ptr<ResultWriter> open_results(const std::filesystem::path& output,
                                           const std::vector<std::filesystem::path>& inputs,
                                           std::vector<std::string> overview) {
  if (output.empty())
    return make_summary_writer(std::make_unique<OutputFile>("-", inputs), std::move(overview));
  auto file = std::make_unique<OutputFile>(output, inputs);
  const std::string extension = lowercase(output.extension().string());
  if (extension == ".json") return make_json_writer(std::move(file));
  if (extension == ".csv" || OutputFile::is_stream(output)) return make_csv_writer(std::move(file));
  throw InputError(
      fmt::format("cannot write {}: the name must end in .csv or .json", output.string()));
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

void append_number(double value, ColumnKind kind, std::string& out) {
  std::array<char, 32> digits{};
  const bool integer = kind == ColumnKind::integer && std::abs(value) < 0x1p63;
  const char* const end =
      integer ? fmt::format_to(digits.data(), FMT_COMPILE("{}"), static_cast<std::int64_t>(value))
              : fmt::format_to(digits.data(), FMT_COMPILE("{}"), value);
  out.append(digits.data(), end - digits.data());
}

void write_rows(const Table& table, const AppendRow& append_row, OutputFile& file) {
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

}  // namespace swarmfit::formats
