// Cuts a stream of text into a table's rows. It does not look into the cells, so that the caller
// can parse those in parallel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit::formats {

struct Row {
  std::string_view text;
  std::size_t line = 0;
  std::size_t empty_rows_before = 0;  // of several cells each, which were passed over
};

// A stream that is read by line never waits for more than the next one.
enum class Pace : std::uint8_t { by_block, by_line };

class RowReader {
 public:
  static constexpr std::size_t kLongestRow = std::size_t{1} << 20;

  RowReader(std::unique_ptr<std::istream> stream, std::string name, Pace pace = Pace::by_block);

  // The next few megabytes of rows, without blank ones, valid until the next call. Empty at the
  // end. By line it is one row, or as many as `are_enough` asks for, and it may have empty cells
  // only.
  std::span<Row> next(const std::function<bool(std::span<const Row>)>& are_enough = {});

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool at_end() const { return stream_->eof(); }
  [[nodiscard]] std::size_t bytes_cut() const { return bytes_cut_; }

 private:
  void refill();
  std::size_t read_line(std::size_t place);
  void cut_row();

  std::unique_ptr<std::istream> stream_;
  std::string name_;
  Pace pace_;
  // Not a vector, so that a small file touches only a few pages.
  std::unique_ptr<char[]> buffer_;  // NOLINT(modernize-avoid-c-arrays)
  std::string_view uncut_;          // followed by a NUL
  std::vector<Row> rows_;
  std::size_t line_ = 1;
  std::size_t empty_rows_ = 0;
  std::size_t bytes_cut_ = 0;
};

}  // namespace swarmfit::formats
