// Writes one C++ statement for each node of a program, into the templates below.
#include "cuda/jit/formula_source.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <span>

namespace swarmfit::gpu {
namespace {

using formula::Node;
using formula::NodeId;
using formula::Program;
using formula::Stage;

constexpr const char* kObjective = R"(
{table}

template <class Real>
struct Typed {{
  static constexpr bool kElementwise = {elementwise}, kHasTables = {has_tables};
  struct Tally {{
    {tally}
    SWARMFIT_MATH void add(const Tally& other) {{ {add} }}
  }};
  const Real* row;
  {members}
  template <class X>
  SWARMFIT_MATH Typed(const Form&, const Real* row, const X& x) : row(row) {{
{before}  }}
  template <class X, class Table = int>
  SWARMFIT_MATH Tally term(const X& x, int i, const Table& shared = {{}}, const Table& observed = {{}}) const {{
{term}  }}
  template <class X>
  SWARMFIT_MATH Real finish(const X& x, const Tally& tally) const {{
{after}  }}
}};
)";

constexpr const char* kLines = R"(
{table}

template <class Real>
struct TypedLines {{
  {members}
  SWARMFIT_MATH TypedLines(const Real* row, const Real* x) {{
{before}  }}
  SWARMFIT_MATH void at(const Strided<Real>& shared, const Strided<Real>& observed, Real* out) const {{
{body}  }}
}};
)";

std::string number(double value) {
  if (std::abs(value) < 1e38) return fmt::format("{:a}", value);
  return fmt::format("__longlong_as_double({:#x}ULL)", std::bit_cast<Seed>(value));
}

// As bits, since no literal spells infinity or NaN.
template <class Real, class Bits>
std::string table_of(const Program& program) {
  std::string text;
  for (const double value : program.table) {
    text += fmt::format("{:#x},", std::bit_cast<Bits>(static_cast<Real>(value)));
  }
  return fmt::format(R"(__device__ const {0} kTable[] = {{{1}0}};
inline auto from_bits({0} bits) {{ return {2}(bits); }})",
                     sizeof(Real) == 4 ? "Uint32" : "Seed", text,
                     sizeof(Real) == 4 ? "__uint_as_float" : "__longlong_as_double");
}

class Writer {
 public:
  Writer(const Program& program, const Form& form) : program_(program), form_(form) {}

  // `type` is empty for nodes that are already declared.
  [[nodiscard]] std::string assign(std::span<const NodeId> nodes, std::string_view type) const {
    std::string text;
    for (const NodeId id : nodes) {
      text += fmt::format("    {}v{} = {};\n", type, id, expression(program_.nodes[id]));
    }
    return text;
  }

  [[nodiscard]] static std::string declare(std::span<const NodeId> nodes) {
    std::string text;
    for (const NodeId id : nodes) text += fmt::format("Real v{}; ", id);
    return text;
  }

  [[nodiscard]] std::string start(NodeId reduction) const {
    return fmt::format("v{} = start_of<Real>(Op({}));", reduction,
                       code_of(program_.nodes[reduction].op));
  }

  [[nodiscard]] std::string accumulate(NodeId reduction, const std::string& term) const {
    return fmt::format("v{0} = operate<Op({1}), Real>(v{0}, {2}, 0);", reduction,
                       code_of(step_of(program_.nodes[reduction].op)), term);
  }

  // A whole stage on one thread, assigning to nodes that are already declared. The loop is
  // unrolled, because coordinates in registers cannot be indexed otherwise.
  [[nodiscard]] std::string whole(const Stage& stage) const {
    std::string text = assign(stage.scalars, "");
    if (stage.length == 0) return text;
    std::string body = assign(stage.body, "const Real ");
    for (const NodeId id : stage.reductions) {
      text += start(id);
      body += accumulate(id, fmt::format("v{}", program_.nodes[id].operands[0]));
    }
    return text +
           fmt::format("\n#pragma unroll {}\n    for (int i = 0; i < {}; ++i) {{\n{}\n    }}\n",
                       stage.length <= kMostUnrolled ? stage.length : 4, stage.length, body);
  }

 private:
  static constexpr int kMostUnrolled = 64;  // longer loops overflow the code cache

  static int code_of(Op op) { return static_cast<int>(op); }

  [[nodiscard]] std::string expression(const Node& node) const {
    const auto [a, b, c] = node.operands;
    const auto operand = [](NodeId id) { return id < 0 ? "0" : fmt::format("v{}", id); };
    switch (node.op) {
      case Op::constant:
        return fmt::format("Real({})", number(node.value));
      case Op::coordinate:
        if (node.length == 0) return fmt::format("x[{}]", node.offset);
        return fmt::format("x[{} + {} * i]", node.offset, node.step);
      case Op::table:
        // Idle lanes ask for terms beyond the last.
        return fmt::format("from_bits(kTable[{} + min(i, {})])", node.offset, node.length - 1);
      case Op::shared:
        return fmt::format("shared[{}]", node.offset / form_.stride);
      case Op::row:
        if (node.length == 0) return fmt::format("row[{}]", node.offset);
        return fmt::format("observed[{}]", (node.offset - form_.header) / form_.stride);
      case Op::lookup:
        return fmt::format("from_bits(kTable[{} + place_in_list(v{}, {})])", node.offset, a,
                           node.step);
      default:
        return fmt::format("operate<Op({}), Real>({}, {}, {})", code_of(node.op), operand(a),
                           operand(b), operand(c));
    }
  }

  const Program& program_;
  const Form& form_;
};

}  // namespace

std::string objective_source(const Program& program, const Form& form, bool elementwise,
                             bool is_float32) {
  const Writer writer(program, form);
  const Stage& main = program.main_stage();
  std::string members;
  std::string before;
  std::string after;
  for (const Stage& stage : program.stages) {
    const std::string names = Writer::declare(stage.scalars);
    if (&stage == &main) {
      members += names;
      before += writer.assign(stage.scalars, "");
    } else {
      (&stage < &main ? members : after) += names + Writer::declare(stage.reductions);
      (&stage < &main ? before : after) += writer.whole(stage);
    }
  }

  std::string tally = main.reductions.empty() ? "Real unused = 0;" : "";
  std::string add;
  std::string terms;
  std::string sums;
  for (const NodeId id : main.reductions) {
    tally += "Real " + writer.start(id);
    add += writer.accumulate(id, fmt::format("other.v{}", id));
    terms += fmt::format("v{}, ", program.nodes[id].operands[0]);
    sums += fmt::format("    const Real v{0} = tally.v{0};\n", id);
  }
  return fmt::format(fmt::runtime(kObjective),
                     fmt::arg("table", is_float32 ? table_of<float, Uint32>(program)
                                                  : table_of<double, Seed>(program)),
                     fmt::arg("elementwise", elementwise), fmt::arg("has_tables", form.stride > 0),
                     fmt::arg("tally", tally), fmt::arg("add", add), fmt::arg("members", members),
                     fmt::arg("before", before),
                     fmt::arg("term", fmt::format("{}    return {{{}}};\n",
                                                  writer.assign(main.body, "const Real "), terms)),
                     fmt::arg("after", fmt::format("{}{}    return v{};\n", sums, after,
                                                   program.stages.back().outputs.front().node)));
}

std::string lines_source(const Program& program, const Form& form) {
  const Writer writer(program, form);
  const Stage& stage = program.stages.front();
  std::string body = writer.assign(stage.body, "const Real ");
  for (const formula::Output& output : stage.outputs) {
    body += fmt::format("    out[{}] = v{};\n", output.offset / form.stride, output.node);
  }
  return fmt::format(fmt::runtime(kLines), fmt::arg("table", table_of<double, Seed>(program)),
                     fmt::arg("members", Writer::declare(stage.scalars)),
                     fmt::arg("before", writer.assign(stage.scalars, "")), fmt::arg("body", body));
}

}  // namespace swarmfit::gpu
