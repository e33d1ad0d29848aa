#include "apps/minimize/black_box/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace swarmfit::black_box {
namespace {

constexpr std::array<std::string_view, 5> kCallStatuses{"ok", "infeasible", "not_finite", "failed",
                                                        "timeout"};
constexpr std::array<std::string_view, 5> kHistoryColumns{"call", "status", "cost", "seconds",
                                                          "message"};
constexpr std::array<std::string_view, 6> kResultColumns{"iterations", "evaluations", "stop",
                                                         "searches",   "agreeing",    "doubt"};

const Column* column_of(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table.columns(), name, &Column::name);
  return found == table.columns().end() ? nullptr : &*found;
}

// A spreadsheet may have written a number among the names in another way.
double index_among(const std::vector<std::string>& names, const std::string& text) {
  auto found = std::ranges::find(names, text);
  if (const std::optional<double> number = parse_number(text); number && found == names.end()) {
    found = std::ranges::find(names, number, parse_number);
  }
  return static_cast<double>(found - names.begin());
}

}  // namespace

bool History::is_a_value(std::string_view column) const {
  const std::string_view name = column.substr(0, column.find('['));
  return std::ranges::count(*domain_.parameters(), name, &Call::Parameter::name) > 0;
}

bool History::is_text(std::string_view column) const {
  const auto& parameters = *domain_.parameters();
  const auto found =
      std::ranges::find(parameters, column.substr(0, column.find('[')), &Call::Parameter::name);
  return found == parameters.end() ? column == "status" || column == "message"
                                   : !found->names.empty();
}

void History::add_values(std::span<const Record> records, Table& table) const {
  for (std::size_t i = 0; i < domain_.columns().size(); ++i) {
    const Call::Parameter& parameter = domain_.parameter_of(i);
    const std::string& name = domain_.columns()[i];
    const bool is_name = !parameter.names.empty();
    const auto texts = is_name ? table.add_texts(name) : std::span<std::string>();
    const auto numbers = is_name ? std::span<double>()
                                 : table.add_numbers(name, parameter.is_whole ? ColumnKind::integer
                                                                              : ColumnKind::number);
    for (std::size_t row = 0; row < records.size(); ++row) {
      if (records[row].values.empty()) continue;
      const double value = records[row].values[i];
      if (is_name) texts[row] = parameter.names[static_cast<std::size_t>(value)];
      if (!is_name) numbers[row] = value;
    }
  }
}

void History::add_outputs(std::span<const Record> records, Table& table) const {
  std::size_t place = 0;
  for (const OutputShape& shape : scoring_.outputs()) {
    const bool is_taken = is_a_value(shape.name) ||
                          std::ranges::count(kHistoryColumns, shape.name) > 0 ||
                          std::ranges::count(kResultColumns, shape.name) > 0;
    const std::string name = std::string(is_taken ? kOutputPrefix : "") + shape.name;
    for (std::size_t k = 0; k < shape.size; ++k, ++place) {
      const auto cells = table.add_numbers(shape.is_vector ? fmt::format("{}[{}]", name, k) : name);
      for (std::size_t row = 0; row < records.size(); ++row) {
        if (place < records[row].outputs.size()) cells[row] = records[row].outputs[place];
      }
    }
  }
}

// A parameter that is called call, seconds or message takes that column's place.
Table History::table(std::span<const Record> records) const {
  Table table(records.size());
  const auto calls =
      is_a_value("call") ? std::span<double>() : table.add_numbers("call", ColumnKind::integer);
  const auto statuses = table.add_texts("status");
  const auto costs = table.add_numbers("cost");
  add_values(records, table);
  add_outputs(records, table);
  const auto seconds = is_a_value("seconds") ? std::span<double>() : table.add_numbers("seconds");
  const auto messages =
      is_a_value("message") ? std::span<std::string>() : table.add_texts("message");
  for (std::size_t row = 0; row < records.size(); ++row) {
    const Record& record = records[row];
    if (!calls.empty()) calls[row] = static_cast<double>(record.call);
    statuses[row] = kCallStatuses.at(static_cast<std::size_t>(record.status));
    costs[row] = record.cost;
    if (!seconds.empty()) seconds[row] = record.seconds;
    if (!messages.empty()) messages[row] = record.message;
  }
  return table;
}

Table History::table_by_call() const {
  std::vector<Record> sorted = log.records();
  std::ranges::sort(sorted, {}, &Record::call);
  return table(sorted);
}

// Returns the column of each of the scoring's numbers, or null.
std::vector<const Column*> History::read_outputs(const Table& table) {
  std::vector<std::pair<OutputShape, const Column*>> found;
  for (const Column& column : table.columns()) {
    std::string_view name = column.name;
    if (column.is_text() || is_a_value(name) || std::ranges::count(kHistoryColumns, name) > 0) {
      continue;
    }
    if (name.starts_with(kOutputPrefix)) name.remove_prefix(kOutputPrefix.size());
    OutputShape* const last = found.empty() ? nullptr : &found.back().first;
    if (last != nullptr && last->is_vector && &column == found.back().second + last->size &&
        name == fmt::format("{}[{}]", last->name, last->size)) {
      ++last->size;
      continue;
    }
    const bool is_vector = name.ends_with("[0]");
    if (is_vector) name.remove_suffix(3);
    found.emplace_back(OutputShape{std::string(name), 1, is_vector}, &column);
  }
  for (const auto& [shape, first] : found) scoring_.add_output(shape);
  std::vector<const Column*> sources;
  for (const OutputShape& shape : scoring_.outputs()) {
    const auto own = std::ranges::find_if(found, [&](const auto& each) {
      return each.first.name == shape.name && each.first.size == shape.size;
    });
    for (std::size_t k = 0; k < shape.size; ++k) {
      sources.push_back(own == found.end() ? nullptr : own->second + k);
    }
  }
  return sources;
}

std::vector<Record> History::read_values(const Table& table, const std::string& origin) const {
  for (const Column& column : table.columns()) {
    if (is_a_value(column.name) && std::ranges::count(domain_.columns(), column.name) == 0) {
      throw InputError(fmt::format("{}: it has the column {}, so it is no history of this job",
                                   origin, excerpt(column.name)));
    }
  }
  std::vector<Record> records(table.rows());
  for (std::size_t i = 0; i < domain_.columns().size(); ++i) {
    const Column* const column = column_of(table, domain_.columns()[i]);
    if (column == nullptr && std::isnan(domain_.fixed_value(i))) {
      throw InputError(fmt::format("{}: no column is called {}, so it is no history of this job",
                                   origin, domain_.columns()[i]));
    }
    const std::vector<std::string>& names = domain_.parameter_of(i).names;
    for (std::size_t row = 0; row < records.size(); ++row) {
      double& value = records[row].values.emplace_back(domain_.fixed_value(i));
      if (column == nullptr) continue;
      value = column->is_text() ? index_among(names, column->texts[row])
                                : domain_.mended(i, column->numbers[row]);
    }
  }
  return records;
}

std::vector<Record> History::read(const Table& table, const std::string& origin) {
  std::vector<Record> records = read_values(table, origin);
  const std::vector<const Column*> outputs = read_outputs(table);
  const auto own = [&](std::string_view name) {
    return is_a_value(name) ? nullptr : column_of(table, name);
  };
  const auto [calls, statuses, costs, seconds, messages] =
      std::array{own("call"), own("status"), own("cost"), own("seconds"), own("message")};
  for (std::size_t row = 0; row < records.size(); ++row) {
    Record& record = records[row];
    for (const Column* output : outputs) {
      record.outputs.push_back(output == nullptr ? not_a_number() : output->numbers[row]);
    }
    const bool is_numbered = calls != nullptr && std::abs(calls->numbers[row]) < 1e15;
    record.call =
        static_cast<std::int64_t>(is_numbered ? calls->numbers[row] : static_cast<double>(row + 1));
    if (costs != nullptr) record.cost = costs->numbers[row];
    if (seconds != nullptr) record.seconds = seconds->numbers[row];
    if (messages != nullptr) record.message = messages->texts[row];
    if (statuses == nullptr) {
      // A point of the user's own table that has not been measured yet.
      if (costs != nullptr && outputs.empty() && std::isnan(record.cost))
        record.values[0] = not_a_number();
      continue;
    }
    const auto* const word = std::ranges::find(kCallStatuses, statuses->texts[row]);
    if (word != kCallStatuses.end())
      record.status = static_cast<CallStatus>(word - kCallStatuses.begin());
  }
  std::erase_if(records, [&](const Record& record) { return !domain_.point_of(record.values); });
  return records;
}

}  // namespace swarmfit::black_box
