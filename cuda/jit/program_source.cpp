#include "cuda/jit/program_source.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <vector>

#include "cuda/jit/module.hpp"

namespace swarmfit::gpu {
namespace {

// No literal spells infinity or NaN.
std::string number(double value) {
  if (std::abs(value) < 1e38) return fmt::format("{:a}", value);
  return fmt::format("__longlong_as_double({:#x}ULL)", std::bit_cast<Seed>(value));
}

int code_of(Op op) { return static_cast<int>(op); }

}  // namespace

ProgramSource::ProgramSource(const formula::Program& program, Precision precision,
                             std::string_view name)
    : program_(program),
      is_float32_(precision == Precision::float32),
      table_(fmt::format("{}_table", name)),
      indices_(fmt::format("{}_indices", name)) {}

std::string ProgramSource::declarations() const {
  const auto declare = [](const char* type, const std::string& name, std::size_t size) {
    return size == 0 ? "" : fmt::format("__device__ {} {}[{}];\n", type, name, size);
  };
  return declare(is_float32_ ? "float" : "double", table_, program_.table.size()) +
         declare("int", indices_, program_.indices.size());
}

ModuleData ProgramSource::data() const {
  ModuleData data;
  const std::vector<double>& table = program_.table;
  if (is_float32_) {
    data.fill(table_, std::vector<float>(table.begin(), table.end()));
  } else {
    data.fill(table_, table);
  }
  data.fill(indices_, program_.indices);
  return data;
}

std::string ProgramSource::place(int offset, int step, int indices, std::string_view pass) const {
  if (indices != formula::kAffine) {
    return fmt::format("{} + __ldg(&{}[{} + {}])", offset, indices_, indices, pass);
  }
  return step == 0 ? std::to_string(offset) : fmt::format("{} + {} * {}", offset, step, pass);
}

std::string ProgramSource::expression(formula::NodeId id) const {
  const formula::Node& node = program_.nodes[id];
  const auto [a, b, c] = node.operands;
  const auto operand = [](formula::NodeId k) { return k < 0 ? "0" : fmt::format("v{}", k); };
  switch (node.op) {
    case Op::constant:
      return fmt::format("Real({})", number(node.value));
    case Op::coordinate:
      return fmt::format("x[{}]", place(node.offset, node.step, node.indices));
    case Op::row:
      return fmt::format("row[{}]", place(node.offset, node.step, node.indices));
    case Op::stored:
      return fmt::format("arrays[{}]",
                         place(program_.array_start[a] + node.offset, node.step, node.indices));
    case Op::table:
      // The idle lanes of an elementwise kernel ask for terms beyond the last.
      return fmt::format(
          "__ldg(&{}[{}])", table_,
          place(node.offset, node.step, node.indices, fmt::format("min(i, {})", node.length - 1)));
    case Op::lookup:
      return fmt::format("__ldg(&{}[{} + place_in_list(v{}, {})])", table_, node.offset, a,
                         node.step);
    case Op::pick:
      return fmt::format("arrays[{} + place_in_list(v{}, {})]", program_.array_start[a], b,
                         node.step);
    default:
      return fmt::format("operate<Op({}), Real>({}, {}, {})", code_of(node.op), operand(a),
                         operand(b), operand(c));
  }
}

std::string ProgramSource::element(const formula::Output& output) const {
  return place(output.offset, output.length > 0 ? output.step : 0, output.indices);
}

std::string ProgramSource::target(formula::NodeId array) const {
  const formula::Node& node = program_.nodes[array];
  return place(program_.array_start[array] + node.offset, node.step, node.indices);
}

std::string ProgramSource::start(formula::NodeId reduction) const {
  return fmt::format("start_of<Real>(Op({}))", code_of(program_.nodes[reduction].op));
}

std::string ProgramSource::fold(formula::NodeId reduction, std::string_view total,
                                std::string_view term) const {
  return fmt::format("operate<Op({}), Real>({}, {}, 0)",
                     code_of(step_of(program_.nodes[reduction].op)), total, term);
}

}  // namespace swarmfit::gpu
