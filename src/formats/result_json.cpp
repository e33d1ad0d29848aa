#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "formats/result_formats.hpp"
#include "job/tree.hpp"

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

OrderedJson to_json(const job::Node& node) {
  if (node.kind == job::Node::Kind::text || node.kind == job::Node::Kind::formula) return node.text;
  if (node.kind == job::Node::Kind::plain) return OrderedJson::parse(node.text, nullptr, false);
  OrderedJson json =
      node.kind == job::Node::Kind::map ? OrderedJson::object() : OrderedJson::array();
  for (const job::Node& child : node.children) {
    (json.is_object() ? json[child.key] : json.emplace_back()) = to_json(child);
  }
  return json;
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

  void begin(const std::vector<Column>& columns) override {
    for (const Column& column : columns) {
      const std::string_view comma = members_.empty() ? "" : ",";
      members_.push_back(
          {.prefix = fmt::format("{}{}:", comma, dump(column.name)), .kind = column.kind});
    }
  }

  void write(const ResultRows& rows) override {
    const auto append_row = [&](std::size_t row, std::string& out) {
      out += rows_written_ + row == 0 ? "\n    {" : ",\n    {";
      RowCursor cursor(rows, row);
      for (const Member& member : members_) {
        out += member.prefix;
        if (member.kind == ColumnKind::text) {
          append_json_text(cursor.text(), out);
        } else if (const double value = cursor.number(); std::isfinite(value)) {
          append_number(value, member.kind, out);
        } else {
          out += "null";
        }
      }
      out += '}';
    };
    write_rows(rows, append_row, *file_);
    rows_written_ += rows.count;
  }

  std::filesystem::path finish(const RunSummary& summary) override {
    file_->write(fmt::format(
        "\n  ],\n  \"timing\": {},\n  \"job\": {},\n  \"device\": {},\n  \"version\": {}\n}}\n",
        dump(to_json(summary.timing)), job_to_json(summary.job), dump(summary.device),
        dump(summary.version)));
    return summary.interrupted ? file_->commit_partial() : file_->commit();
  }

 private:
  struct Member {
    std::string prefix;
    ColumnKind kind;
  };

  std::unique_ptr<OutputFile> file_;
  std::vector<Member> members_;
  std::size_t rows_written_ = 0;
};

}  // namespace

std::string job_to_json(const job::Job& job) { return dump(to_json(job::job_to_tree(job))); }

std::unique_ptr<ResultWriter> make_json_writer(std::unique_ptr<OutputFile> file) {
  return std::make_unique<JsonWriter>(std::move(file));
}

}  // namespace swarmfit::formats
