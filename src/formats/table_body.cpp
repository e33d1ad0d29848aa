#include "formats/table_body.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace swarmfit::formats {
namespace {

// More unreadable rows than this, at the end of a reading, are passed on as broken ones.
constexpr std::size_t kMostHeldRows = 100'000;
constexpr std::size_t kMostSummaryRows = 8;

bool is_comment(const Row& row) { return row.text.starts_with('#'); }

bool is_value(std::optional<double> number) { return number && !std::isnan(*number); }

}  // namespace

TableBody::TableBody(TextTable& table, std::vector<std::size_t> columns, ReadCell read)
    : table_(table), columns_(std::move(columns)), read_(std::move(read)) {
  is_notable_ = table.end_of_long_preamble() > 0;
  const std::size_t first = table.header_line() > 0 ? table.header_line() : table.preview()[0].line;
  if (first > 1) skipped_.emplace_back(1, first - 1);
}

std::span<const Row> TableBody::next() {
  while (true) {
    const auto is_header = [this](const Row& row) { return table_.is_header(row); };
    const std::size_t end = std::ranges::find_if(std::span(rows_).subspan(place_), is_header) -
                            std::span(rows_).begin();
    const bool is_closed = end < rows_.size() || table_.is_exhausted();
    if (is_at_start_ && place_ < end) place_ = end_of_units(end);
    const std::size_t first = place_;
    const std::size_t last = is_closed ? start_of_footer(end) : start_of_hold(end);
    if (is_closed) skip(last, end);
    place_ = is_closed ? end : last;
    if (first < last) {
      has_rows_ = true;
      return std::span(rows_).subspan(first, last - first);
    }
    if (end < rows_.size()) {
      block_ += std::exchange(has_rows_, false) ? 1 : 0;
      is_at_start_ = true;
      ++place_;
    } else if (is_closed || !refill()) {
      return {};
    }
  }
}

// The rows that wait to be judged outlive the reader's buffer as copies.
bool TableBody::refill() {
  rows_.erase(rows_.begin(), rows_.begin() + static_cast<std::ptrdiff_t>(std::exchange(place_, 0)));
  std::deque<std::string> held;
  for (Row& row : rows_) row.text = held.emplace_back(row.text);
  held_.swap(held);
  const std::span<const Row> fresh = table_.next_with_headers();
  rows_.insert(rows_.end(), fresh.begin(), fresh.end());
  return !rows_.empty();
}

// Units may be any words, so such rows are known by coming first and having no value.
std::size_t TableBody::end_of_units(std::size_t end) {
  is_at_start_ = false;
  std::size_t first = place_;
  while (first < end && !is_readable(rows_[first]) && !has_value(rows_[first])) ++first;
  // If nothing can be read, the rows themselves must say why.
  if (first == end) first = place_ + 1;
  const bool was_notable = is_notable_;
  skip(place_, first);
  if (first == place_ + 1) is_notable_ = was_notable;
  return first;
}

// After the last readable row, a row that starts like it is a broken one. The first that does not
// begins the footer.
std::size_t TableBody::start_of_footer(std::size_t end) const {
  std::size_t last = end;
  while (last > place_ && (!is_readable(rows_[last - 1]) || is_summary(last - 1, end))) --last;
  if (last == place_) return end;
  const Row& readable = rows_[last - 1];
  while (last < end && !is_summary(last, end) &&
         (is_comment(rows_[last]) || starts_like(rows_[last], readable))) {
    ++last;
  }
  return last;
}

// Any of the last rows may turn out to be a footer, and judging them takes a readable one.
std::size_t TableBody::start_of_hold(std::size_t end) const {
  std::size_t last = end;
  while (last > place_ && !is_readable(rows_[last - 1])) --last;
  if (end - last > kMostHeldRows) return end;
  return last - std::min(last - place_, kMostSummaryRows + 1);
}

bool TableBody::is_readable(const Row& row) const {
  Cells cells;
  return table_.split(row, cells) && std::ranges::all_of(columns_, [&](std::size_t column) {
           return read_(column, cells[column]).has_value();
         });
}

bool TableBody::has_value(const Row& row) const {
  Cells cells;
  table_.split(row, cells);
  // 0.5s is a value with its unit, and 1/s a unit.
  return std::ranges::any_of(columns_, [&](std::size_t column) {
    const std::string_view cell = column < cells.size() ? cells[column] : "";
    return is_value(read_(column, cell)) ||
           (!cell.empty() && is_digit(cell.front()) && !cell.starts_with("1/"));
  });
}

// A series may be called "total" too, but then it has more than one row.
bool TableBody::is_summary(std::size_t place, std::size_t end) const {
  constexpr std::array<std::string_view, 14> kWords{
      "total", "totals", "grand total", "subtotal", "sum", "mean", "average",
      "avg",   "median", "min",         "max",      "sd",  "std",  "stdev"};
  if (end - place > kMostSummaryRows) return false;
  Cells cells;
  const auto label = [&](const Row& row) {
    table_.split(row, cells);
    const auto filled = std::ranges::find_if_not(cells, &std::string_view::empty);
    std::string text = filled == cells.end() ? "" : lowercase(unquote(*filled));
    if (text.ends_with(':')) text.pop_back();
    return text;
  };
  const std::string word = label(rows_[place]);
  return std::ranges::count(kWords, word) > 0 &&
         std::ranges::count(std::span(rows_).subspan(place_, end - place_), word, label) == 1;
}

bool TableBody::starts_like(const Row& row, const Row& readable) const {
  Cells cells;
  table_.split(readable, cells);
  std::size_t column = 0;
  while (column < cells.size() && !is_value(read_(column, cells[column]))) ++column;
  const bool fits = table_.split(row, cells);
  const bool is_like = column < cells.size() && !cells[column].empty() &&
                       (read_(column, cells[column]) || (fits && is_digit(cells[column][0])));
  return is_like || (column > 0 && fits && has_value(row));
}

void TableBody::skip(std::size_t first, std::size_t end) {
  const auto rows = std::span(rows_).subspan(first, end - first);
  if (std::ranges::all_of(rows, is_comment)) return;
  is_notable_ = true;
  skipped_.emplace_back(rows.front().line, rows.back().line);
}

std::string TableBody::note() const {
  constexpr std::size_t kMostNamed = 4;
  if (!is_notable_) return {};
  std::vector<std::string> named;
  for (const auto& [first, last] :
       std::span(skipped_).first(std::min(skipped_.size(), kMostNamed))) {
    named.push_back(first == last ? fmt::format("line {}", first)
                                  : fmt::format("lines {} to {}", first, last));
  }
  if (skipped_.size() > kMostNamed) named.emplace_back("more");
  return fmt::format("{}: skipped what is not part of the table: {}", table_.name(),
                     fmt::join(named, ", "));
}

}  // namespace swarmfit::formats
