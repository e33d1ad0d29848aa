// The writers that `open_results` chooses from, and the parts that they share.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "formats/output_file.hpp"
#include "formats/result_writer.hpp"

namespace swarmfit::formats {

std::unique_ptr<ResultWriter> make_csv_writer(std::unique_ptr<OutputFile> file);
std::unique_ptr<ResultWriter> make_json_writer(std::unique_ptr<OutputFile> file);
std::unique_ptr<ResultWriter> make_summary_writer(std::unique_ptr<OutputFile> file,
                                                  std::vector<std::string> overview);

// The shortest text that reads back as `value`. An integer column never gets an exponent.
void append_number(double value, ColumnKind kind, std::string& out);

// Writes the rows in order. Those of a large block are formatted on every thread.
using AppendRow = std::function<void(std::size_t row, std::string& out)>;
void write_rows(const Table& table, const AppendRow& append_row, OutputFile& file);

}  // namespace swarmfit::formats
