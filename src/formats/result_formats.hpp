// The writers behind `open_results`, one to a file, and what they share.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "formats/output_file.hpp"
#include "formats/result_writer.hpp"

namespace swarmfit::formats {

std::unique_ptr<ResultWriter> make_csv_writer(std::unique_ptr<OutputFile> file);
std::unique_ptr<ResultWriter> make_json_writer(std::unique_ptr<OutputFile> file);
std::unique_ptr<ResultWriter> make_summary_writer(std::unique_ptr<OutputFile> file);

// Hands out one row's cells in the order of the columns.
class RowCursor {
 public:
  RowCursor(const ResultRows& rows, std::size_t row)
      : text_(rows.texts.data() + (row * (rows.texts.size() / rows.count))),
        number_(rows.numbers.data() + (row * (rows.numbers.size() / rows.count))) {}

  const std::string& text() { return *text_++; }
  double number() { return *number_++; }

 private:
  const std::string* text_;
  const double* number_;
};

// The shortest text that reads back as `value`. An integer column never gets an exponent.
void append_number(double value, ColumnKind kind, std::string& out);

// Writes the rows in order. Those of a large block are formatted on every thread.
using AppendRow = std::function<void(std::size_t row, std::string& out)>;
void write_rows(const ResultRows& rows, const AppendRow& append_row, OutputFile& file);

}  // namespace swarmfit::formats
