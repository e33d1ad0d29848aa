// Finds the ends of rows in a buffer, minding line breaks inside quotes.
#include "formats/row_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/cells.hpp"
#include "formats/input_file.hpp"
#include "swarmfit/error.hpp"

namespace swarmfit::formats {
namespace {

constexpr std::size_t kBufferSize = 6 * RowReader::kLongestRow;
constexpr std::string_view kAroundCells = ",;|\t \r\n";

bool borders_a_cell(char c) { return kAroundCells.find(c) != std::string_view::npos; }

// Spreadsheets write an empty row as its separators. Old DOS programs end a file with Ctrl-Z.
bool fills_an_empty_row(char c) {
  return c == ',' || c == ';' || c == '|' || c == '"' || c == '\x1A' || is_blank(c);
}

bool has_several_cells(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return c != ' ' && borders_a_cell(c); }) > 2;
}

// Quotes hide line breaks only if they enclose a whole cell. A stray quote thus spoils only its own
// row.
std::size_t skip_quoted(std::string_view text, std::size_t quote) {
  if (quote > 0 && !borders_a_cell(text[quote - 1])) return quote + 1;
  const std::size_t end = quote + quoted_length(text.substr(quote, RowReader::kLongestRow / 2));
  const bool encloses = end > quote && (end == text.size() || borders_a_cell(text[end]));
  return encloses ? end : quote + 1;
}

// Adds the line breaks that quotes hide to `lines`.
std::size_t row_length(std::string_view text, std::size_t& lines) {
  std::size_t at = 0;
  while (true) {
    // strcspn is vectorised. It is safe here because the buffer ends in a NUL.
    at += std::strcspn(text.begin() + at, "\"\r\n");
    if (at == text.size() || text[at] == '\r' || text[at] == '\n') return at;
    const std::size_t end = text[at] == '"' ? skip_quoted(text, at) : at + 1;
    lines += std::count(text.begin() + at, text.begin() + end, '\n');
    at = end;
  }
}

}  // namespace

RowReader::RowReader(std::unique_ptr<std::istream> stream, std::string name, Pace pace)
    : stream_(std::move(stream)),
      name_(std::move(name)),
      pace_(pace),
      buffer_(std::make_unique_for_overwrite<char[]>(kBufferSize + 1)) {  // NOLINT(*-c-arrays)
  if (pace_ == Pace::by_line) return;
  refill();
  uncut_ = text_of(uncut_, name_);
}

std::span<Row> RowReader::next(const std::function<bool(std::span<const Row>)>& are_enough) {
  rows_.clear();
  for (std::size_t used = 0; pace_ == Pace::by_line;) {
    used = read_line(rows_.empty() ? 0 : used);
    while (!uncut_.empty()) cut_row();
    const bool has_all = !rows_.empty() && (!are_enough || used > kLongestRow || are_enough(rows_));
    if (has_all || at_end()) return rows_;
  }
  while (rows_.empty() && !(at_end() && uncut_.empty())) {
    if (!at_end()) refill();
    // Keeping the longest row's length in reserve ensures that the buffer's end cuts no row.
    const std::size_t reserve = at_end() ? 0 : kLongestRow + 2;
    while (uncut_.size() > reserve) cut_row();
  }
  return rows_;
}

void RowReader::refill() {
  std::size_t size = uncut_.size();
  if (size > 0) std::memmove(buffer_.get(), uncut_.begin(), size);
  size += read_bytes(*stream_, {buffer_.get() + size, kBufferSize - size}, name_);
  buffer_[size] = '\0';
  uncut_ = {buffer_.get(), size};
}

// Into the buffer from that place on. Returns the place after it.
std::size_t RowReader::read_line(std::size_t place) {
  char* const start = buffer_.get() + place;
  stream_->getline(start, kLongestRow + 3);
  if (stream_->bad()) throw MachineError(fmt::format("reading {} failed", name_));
  const auto size = static_cast<std::size_t>(stream_->gcount());
  if (stream_->good()) start[size - 1] = '\n';
  start[size] = '\0';
  uncut_ = {start, size};
  if (line_ == 1) uncut_ = text_of(uncut_, name_);
  return place + size;
}

void RowReader::cut_row() {
  std::size_t lines = 1;
  const std::string_view text(uncut_.begin(), row_length(uncut_, lines));
  if (text.size() > kLongestRow) {
    throw InputError(fmt::format("{}:{}: the row is longer than the limit of 1 MiB", name_, line_));
  }
  const bool is_empty = std::ranges::all_of(text, fills_an_empty_row);
  if (!is_empty || (pace_ == Pace::by_line && has_several_cells(text))) {
    rows_.push_back({text, line_, std::exchange(empty_rows_, 0)});
  } else if (has_several_cells(text)) {
    ++empty_rows_;
  }
  line_ += lines;

  const std::size_t line_break = uncut_.substr(text.size()).starts_with("\r\n") ? 2 : 1;
  const std::size_t length = std::min(text.size() + line_break, uncut_.size());
  uncut_.remove_prefix(length);
  bytes_cut_ += length;
}

}  // namespace swarmfit::formats
