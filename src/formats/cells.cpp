// Cells as spreadsheets write them: quoted, padded, and with either decimal mark.
#include "formats/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

namespace swarmfit::formats {
namespace {

constexpr std::size_t kLongestNumber = 64;
constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kUnicodeMinus = "\xE2\x88\x92";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

char other_mark(char decimal_mark) { return decimal_mark == '.' ? ',' : '.'; }

// memchr is faster than a loop, whose exit would be mispredicted at the end of every cell.
const char* find_byte(const char* at, const char* end, char byte) {
  const void* const found = std::memchr(at, byte, end - at);
  return found == nullptr ? end : static_cast<const char*>(found);
}

bool is_quoted(std::string_view cell) {
  return cell.starts_with('"') && quoted_length(cell) == cell.size();
}

bool means_missing(std::string_view text) {
  constexpr std::array<std::string_view, 9> kWords{"",     "nan",  "-nan", "na", "n/a",
                                                   "#n/a", "null", "none", "-"};
  if (text.size() <= 4) return std::ranges::find(kWords, lowercase(text)) != kWords.end();
  // These are from the C library of Windows.
  if (text.starts_with('-')) text.remove_prefix(1);
  return text.starts_with("nan(") || text.starts_with("1.#IND") || text.starts_with("1.#QNAN");
}

bool three_digits_follow(std::string_view text, std::size_t mark) {
  const std::string_view rest = text.substr(mark + 1);
  return std::ranges::find_if_not(rest, is_digit) - rest.begin() == 3;
}

// The D in 1.5D+03. Without a point or a sign it is more likely a name, such as well 1D2.
bool is_fortran_exponent(std::string_view text, std::size_t at) {
  return (text[at] == 'D' || text[at] == 'd') &&
         (text.find('.') < at || text.find_first_of("+-", at) == at + 1);
}

// Accepts `grouping` between the thousands, before the decimal mark.
std::optional<double> parse_with_marks(std::string_view text, char decimal_mark, char grouping) {
  std::array<char, kLongestNumber> plain;  // NOLINT(*-member-init): filled as far as it is read
  if (text.size() > plain.size()) return std::nullopt;
  std::size_t size = 0;
  if (text.starts_with(kUnicodeMinus)) {
    plain[size++] = '-';
    text.remove_prefix(kUnicodeMinus.size());
  }
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_fortran_exponent(text, i)) {
      plain[size++] = 'e';
    } else if (text[i] != grouping) {
      plain[size++] = text[i] == decimal_mark ? '.' : text[i];
    } else if (!three_digits_follow(text, i)) {
      return std::nullopt;
    }
  }
  return parse_number({plain.data(), size});
}

std::optional<double> unusual_number(std::string_view cell, char decimal_mark) {
  if (is_quoted(cell)) cell = trim(cell.substr(1, cell.size() - 2));
  while (cell.starts_with(kNoBreakSpace)) cell.remove_prefix(kNoBreakSpace.size());
  while (cell.ends_with(kNoBreakSpace)) cell.remove_suffix(kNoBreakSpace.size());
  if (means_missing(cell)) return std::numeric_limits<double>::quiet_NaN();

  const std::size_t last_mark = cell.find_last_of(".,");
  const char mark = last_mark == kNone ? decimal_mark : cell[last_mark];
  const bool ambiguous = mark != decimal_mark && cell.find(decimal_mark) == kNone &&
                         three_digits_follow(cell, last_mark);
  if (ambiguous) return std::nullopt;
  return parse_with_marks(cell, mark, other_mark(mark));
}

}  // namespace

std::size_t quoted_length(std::string_view text) {
  for (std::size_t at = text.find('"', 1); at != kNone; at = text.find('"', at + 2)) {
    if (at + 1 == text.size() || text[at + 1] != '"') return at + 1;
  }
  return 0;
}

void split_cells(std::string_view row, char separator, Cells& cells) {
  cells.clear();
  const bool by_blanks = separator == ' ';
  if (by_blanks) row = trim(row);
  const char padding = separator == '\t' ? ' ' : '\t';
  const char* const end = row.end();
  for (const char* at = row.begin();; ++at) {
    while (at != end && (*at == ' ' || *at == padding)) ++at;
    const char* const start = at;
    if (at != end && *at == '"') at += quoted_length({at, end});
    at = by_blanks ? std::find_if(at, end, is_blank) : find_byte(at, end, separator);
    const char* stop = at;
    while (stop != start && is_blank(stop[-1])) --stop;
    cells.emplace_back(start, stop);
    if (at == end) return;
  }
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && (cells[width - 1].empty() || cells[width - 1] == "\"\"")) --width;
  return width;
}

std::string unquote(std::string_view cell) {
  if (!is_quoted(cell)) return std::string(cell);
  std::string text;
  for (std::size_t i = 1; i + 1 < cell.size(); i += cell[i] == '"' ? 2 : 1) text += cell[i];
  return text;
}

std::optional<double> any_cell_number(std::string_view cell, char decimal_mark) {
  if (decimal_mark == '.') {
    double value = 0;
    const auto [stop, error] = std::from_chars(cell.begin(), cell.end(), value);
    if (error == std::errc{} && stop == cell.end() && std::isfinite(value)) return value;
  }
  return unusual_number(cell, decimal_mark);
}

std::string why_no_number(std::string_view cell, char decimal_mark) {
  const std::string shown = excerpt(unquote(cell));
  if (!cell_number(cell, other_mark(decimal_mark))) return "'" + shown + "' is not a finite number";
  return fmt::format(
      "'{}' is ambiguous in a table whose decimal mark is '{}'; write numbers without "
      "thousands separators",
      shown, decimal_mark);
}

}  // namespace swarmfit::formats
