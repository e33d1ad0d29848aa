// Computes the part of a graph that constants and data decide, such as the indices of a loop.
#include <algorithm>
#include <array>

#include "formula/graph.hpp"
#include "formula/program.hpp"

namespace swarmfit::formula {

std::optional<std::vector<double>> Graph::known(Expr x) {
  if (varies_[x.id]) return std::nullopt;
  const Node node = x.node();
  if (node.op == Op::constant) return std::vector{node.value};
  std::vector<double> values(std::max(node.length, 1));
  if (node.op == Op::table) {
    std::ranges::transform(elements_of(node), values.begin(), [&](int at) { return table_[at]; });
    return values;
  }
  const Program program(*this, std::array{Output{x.id, 0, node.length}});
  spend(program.nodes.size());
  spend_passes(static_cast<std::size_t>(program.work()) + program.table.size());
  interpret<double>(program, {}, values.data());
  return values;
}

}  // namespace swarmfit::formula
