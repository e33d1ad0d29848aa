#include "formats/row_text.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/text.hpp"

namespace swarmfit::formats {
namespace {

bool spreadsheet_would_run(std::string_view text) {
  return std::string_view("=+-@").find(text.front()) != std::string_view::npos &&
         !parse_number(text);
}

// Semicolons and tabs need quotes too, since spreadsheets in other locales split at them.
bool needs_quotes(std::string_view text) {
  const auto is_special = [](char c) {
    return c == ',' || c == '"' || c == '\n' || c == '\r' || c == ';' || c == '\t';
  };
  return std::ranges::any_of(text, is_special) || trim(text).size() != text.size();
}

void append_json_text(const std::string& text, std::string& out) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out.append(1, '"').append(text).push_back('"');
  } else {
    out += json_text(text);
  }
}

void append_csv_rows(const Table& table, std::size_t first, std::size_t end, std::string& out) {
  for (std::size_t row = first; row < end; ++row) {
    for (const Column& column : table.columns()) {
      if (column.is_text()) {
        append_csv_text(column.texts[row], out);
      } else if (const double value = column.numbers[row]; !std::isnan(value)) {
        append_number(value, column.kind, out);
      }
      out += ',';
    }
    out.back() = '\n';
  }
}

void append_json_rows(const Table& table, std::size_t first, std::size_t end, std::string& out) {
  std::vector<std::string> keys;  // each with its punctuation
  for (const Column& column : table.columns()) {
    keys.emplace_back(keys.empty() ? ",\n    {" : ",");
    append_json_text(column.name, keys.back());
    keys.back() += ':';
  }
  for (std::size_t row = first; row < end; ++row) {
    auto key = keys.begin();
    for (const Column& column : table.columns()) {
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
  }
}

}  // namespace

void append_rows(const Table& table, std::size_t first, std::size_t end, RowFormat format,
                 std::string& out) {
  if (format == RowFormat::csv) append_csv_rows(table, first, end, out);
  if (format == RowFormat::json) append_json_rows(table, first, end, out);
}

std::string print_rows(const Table& table, RowFormat format) {
  constexpr std::size_t kLongestNumberCell = 25;
  std::string text;
  if (format == RowFormat::none || table.columns().empty()) return text;
  text.reserve(table.rows() * table.columns().size() * kLongestNumberCell);
  append_rows(table, 0, table.rows(), format, text);
  return text;
}

void append_csv_text(std::string_view text, std::string& out) {
  if (text.empty()) return;
  const bool quoted = needs_quotes(text);
  if (quoted) out += '"';
  if (spreadsheet_would_run(text)) out += '\'';
  for (const char c : text) {
    if (c == '"') out += '"';
    out += c;
  }
  if (quoted) out += '"';
}

std::string json_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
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
