// Reads and prints the key `data`, and loads what it names.
#include "job/data_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checkpoint/record_file.hpp"
#include "formats/number_grid.hpp"
#include "formula/shape.hpp"
#include "job/formula_keys.hpp"

namespace swarmfit::job {
namespace {

void read_data_row(const Node& row, std::vector<double>& numbers) {
  if (row.children.empty()) row.refuse("expected at least one number");
  for (const Node& item : row.children) {
    if (item.kind == Node::Kind::list)
      item.refuse("expected a list of numbers, or a list of such rows");
    numbers.push_back(constant_number().read(item));
  }
}

void read_data_list(const Node& list, formula::Data& data) {
  data.shape = {static_cast<int>(list.children.size())};
  if (list.children.empty() || list.children[0].kind != Node::Kind::list) {
    read_data_row(list, data.numbers);
    return;
  }
  const std::size_t width = list.children[0].children.size();
  data.shape.push_back(static_cast<int>(width));
  for (const Node& row : list.children) {
    if (row.kind != Node::Kind::list || row.children.size() != width) {
      row.refuse(fmt::format("the rows differ in length: the first has {} numbers", width));
    }
    read_data_row(row, data.numbers);
  }
}

// A text is a number if it can be, as 2*pi can. Otherwise it names a file.
NamedData::Entry read_data_entry(const Node& node) {
  NamedData::Entry entry{{node.key, node.place(), {}, {}}, {}, {}};
  if (node.kind == Node::Kind::list) {
    read_data_list(node, entry.data);
    return entry;
  }
  if (node.kind != Node::Kind::text)
    node.refuse("expected a number, a list, or the name of a file");
  try {
    entry.data.numbers = {constant_number().read(node)};
  } catch (const InputError&) {
    if (node.text.find_first_of("*^") != std::string::npos || spells_no_finite_number(node.text)) {
      throw;
    }
    entry.file = file_name().read(node);
  }
  return entry;
}

Node print_data_row(std::span<const double> numbers) {
  Node list = make_node(Node::Kind::list);
  for (const double value : numbers) list.children.push_back(number().print(value));
  return list;
}

Node print_data_entry(const NamedData::Entry& entry) {
  if (!entry.file.empty()) return file_name().print(entry.file);
  const formula::Data& data = entry.data;
  if (data.shape.empty()) return number().print(data.numbers[0]);
  if (data.shape.size() == 1) return print_data_row(data.numbers);
  Node rows = make_node(Node::Kind::list);
  for (std::size_t first = 0; first < data.numbers.size(); first += data.shape[1]) {
    rows.children.push_back(print_data_row(std::span(data.numbers).subspan(first, data.shape[1])));
  }
  return rows;
}

formats::NumberGrid grid_of(const NamedData::Entry& entry) {
  if (entry.array) {
    return formats::read_grid({entry.data.origin, *entry.array}, formula::kMostPasses);
  }
  try {
    return formats::read_grid(entry.file, formula::kMostPasses);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", entry.data.origin, error.what()));
  }
}

}  // namespace

std::vector<std::filesystem::path> NamedData::files() const {
  std::vector<std::filesystem::path> paths;
  for (const Entry& entry : entries) {
    if (!entry.file.empty() && !entry.array) paths.push_back(entry.file);
  }
  return paths;
}

std::vector<JobIdentity::Input> NamedData::memory_inputs() const {
  std::vector<JobIdentity::Input> inputs;
  for (const auto& [data, file, array] : entries) {
    if (array) {
      inputs.push_back(array_input(data.name, *array));
    } else if (file.empty()) {
      inputs.push_back({data.name, checkpoint::checksum_of(
                                       data.numbers, checkpoint::checksum_of(data.shape, 0))});
    }
  }
  return inputs;
}

bool NamedData::attach(const std::string& name, const formats::MemoryArray& array) {
  const auto entry = std::ranges::find(entries, std::filesystem::path(name), &Entry::file);
  if (entry == entries.end()) return false;
  entry->array = array;
  return true;
}

std::vector<formula::Data> NamedData::load() const {
  std::vector<formula::Data> all;
  for (const Entry& entry : entries) {
    formula::Data& data = all.emplace_back(entry.data);
    if (entry.file.empty()) continue;
    formats::NumberGrid grid = grid_of(entry);
    data.shape = std::move(grid.shape);
    data.numbers = std::move(grid.numbers);
  }
  return all;
}

Format<NamedData> one_array() {
  return {[](const Node& node) { return NamedData{{read_data_entry(node)}}; },
          [](const NamedData& one) {
            return one.entries.empty() ? Node{} : print_data_entry(one.entries[0]);
          }};
}

Format<NamedData> named_data() {
  const auto read = [](const Node& node) {
    if (node.kind != Node::Kind::map && node.kind != Node::Kind::empty) {
      node.refuse("expected names with their numbers, as in {A: matrix.csv, b: [1, 2], c: 3}");
    }
    NamedData all;
    for (const Node& child : node.children) all.entries.push_back(read_data_entry(child));
    return all;
  };
  const auto print = [](const NamedData& all) {
    Node map = make_node(all.entries.empty() ? Node::Kind::empty : Node::Kind::map);
    for (const NamedData::Entry& entry : all.entries) {
      map.children.emplace_back(print_data_entry(entry)).key = entry.data.name;
    }
    return map;
  };
  return {read, print};
}

}  // namespace swarmfit::job
