// Results as JSON: the rows, then the timings and the job that made them.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/result_formats.hpp"

namespace swarmfit::formats {
namespace {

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

OrderedJson to_json(const Timing& timing) {
  OrderedJson json;
  for (const auto& [name, phase] : kTimingNames) json[name] = timing.*phase;
  return json;
}

class JsonWriter final : public ResultWriter {
 public:
  explicit JsonWriter(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {
    file_->write("{\n  \"results\": [");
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
    write_rows(block, append_row, *file_);
    rows_written_ += block.rows();
  }

  std::filesystem::path finish(const RunSummary& summary) override {
    file_->write(fmt::format(
        "\n  ],\n  \"timing\": {},\n  \"job\": {},\n  \"device\": {},\n  \"version\": {}\n}}\n",
        dump(to_json(summary.timing)), summary.job_as_json(), dump(summary.device),
        dump(summary.version)));
    return summary.interrupted ? file_->commit_partial() : file_->commit();
  }

 private:
  std::unique_ptr<OutputFile> file_;
  std::vector<std::string> keys_;  // each with its punctuation
  std::size_t rows_written_ = 0;
};

}  // namespace

std::unique_ptr<ResultWriter> make_json_writer(std::unique_ptr<OutputFile> file) {
  return std::make_unique<JsonWriter>(std::move(file));
}

}  // namespace swarmfit::formats
