#include "apps/minimize/each/keys.hpp"

#include "formats/cells.hpp"

namespace swarmfit::each {
namespace {

using job::Node;

ColumnInput read_column_input(const Node& node) {
  ColumnInput column{node.key, node.place(), {}, {}, {}};
  if (node.kind == Node::Kind::text && !formats::cell_number(node.text, '.')) {
    column.file = job::file_name().read(node);
    return column;
  }
  if (node.kind != Node::Kind::list || node.children.empty()) {
    node.refuse(
        "expected a list with a cell for each row, or the name of a .npy file; a number "
        "that all rows share goes under data");
  }
  for (const Node& cell : node.children) {
    if (!cell.children.empty()) cell.refuse("expected one number");
    column.cells.push_back(cell.text);
  }
  return column;
}

Node print_column_input(const ColumnInput& column) {
  if (!column.file.empty()) return job::file_name().print(column.file);
  Node list = job::make_node(Node::Kind::list);
  for (const std::string& cell : column.cells) {
    list.children.push_back(job::make_node(Node::Kind::text, cell));
  }
  return list;
}

}  // namespace

job::Format<TableInput> table_input() {
  const auto read = [](const Node& node) {
    TableInput input{node.place(), {}, {}};
    if (node.kind == Node::Kind::text) {
      input.file = job::file_name().read(node);
    } else if (node.kind == Node::Kind::map && !node.children.empty()) {
      for (const Node& child : node.children) input.columns.push_back(read_column_input(child));
    } else {
      node.refuse("expected the name of a table, or columns, as in {a: [1, 2], b: b.npy}");
    }
    return input;
  };
  const auto print = [](const TableInput& input) {
    if (!input.file.empty()) return job::file_name().print(input.file);
    Node map = job::make_node(input.columns.empty() ? Node::Kind::empty : Node::Kind::map);
    for (const ColumnInput& column : input.columns) {
      map.children.emplace_back(print_column_input(column)).key = column.name;
    }
    return map;
  };
  return {read, print};
}

}  // namespace swarmfit::each
