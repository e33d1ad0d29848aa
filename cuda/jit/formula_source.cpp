// Writes one C++ statement for each node of a program, into the templates below.
#include "cuda/jit/formula_source.hpp"

#include <fmt/format.h>

#include <span>

#include "cuda/jit/program_source.hpp"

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
  Real* arrays;
  {members}
  __device__ __forceinline__ TypedLines(const Real* constants, const Real* row, const Real* x, Real* arrays)
      : arrays(arrays) {{
{before}  }}
  SWARMFIT_MATH void at(int i, const Strided<Real>& shared, const Strided<Real>& observed, Real* out) const {{
{body}  }}
}};
)";

constexpr const char* kWholeCurve = R"(
{table}

template <class Real>
struct Typed {{
  static constexpr int kArraySize = {array_size};
  __device__ __forceinline__ static Real cost(const Real* constants, const Real* row, const Real* x, Real* arrays) {{
{body}    return v{cost};
  }}
}};
)";

// The first barrier keeps a lane from overwriting arrays that another still reads.
constexpr const char* kWarpLoop = R"(    __syncwarp();
#pragma unroll 1
    for (int i = own_lane(); i < {length}; i += kWarp) {{
    const Strided<Real> shared{{constants + i, {stride}}}, observed{{row + {header} + i, {stride}}};
{body}    }}
    __syncwarp();
)";

class Writer {
 public:
  Writer(const Program& program, const Form& form, Precision precision)
      : program_(program), form_(form), source_(program, precision) {}

  [[nodiscard]] std::string declarations() const { return source_.declarations(); }

  // `type` is empty for nodes that are already declared.
  [[nodiscard]] std::string assign(std::span<const NodeId> nodes, std::string_view type) const {
    std::string text;
    for (const NodeId id : nodes) {
      text += program_.nodes[id].size > 0
                  ? fill_in_warp(id)
                  : fmt::format("    {}v{} = {};\n", type, id, expression(id));
    }
    return text;
  }

  [[nodiscard]] static std::string declare(std::span<const NodeId> nodes) {
    std::string text;
    for (const NodeId id : nodes) text += fmt::format("Real v{}; ", id);
    return text;
  }

  [[nodiscard]] std::string start(NodeId reduction) const {
    const int size = program_.nodes[reduction].size;
    if (size == 0) return fmt::format("v{} = {};", reduction, source_.start(reduction));
    return loop(size, fmt::format("arrays[{} + i] = {};", program_.array_start[reduction],
                                  source_.start(reduction)));
  }

  [[nodiscard]] std::string accumulate(NodeId reduction, const std::string& term) const {
    const std::string total = program_.nodes[reduction].size == 0
                                  ? fmt::format("v{}", reduction)
                                  : fmt::format("arrays[{}]", source_.target(reduction));
    return fmt::format("{} = {};", total, source_.fold(reduction, total, term));
  }

  // A whole stage on one thread, assigning to nodes that are already declared.
  [[nodiscard]] std::string whole(const Stage& stage) const {
    std::string text = assign(stage.scalars, "");
    if (stage.length == 0) return text;
    std::string body = assign(stage.body, "const Real ");
    for (const NodeId id : stage.reductions) {
      text += start(id);
      body += accumulate(id, fmt::format("v{}", program_.nodes[id].operands[0]));
    }
    return text + loop(stage.length, body);
  }

  // The same by a warp, for a program that spans a curve. Its arrays are copies, and its other
  // reductions are sums.
  [[nodiscard]] std::string in_warp(const Stage& stage) const {
    std::string text = assign(stage.scalars, "");
    if (stage.length == 0) return text;
    std::string body = assign(stage.body, "const Real ");
    std::string totals;
    for (const NodeId id : stage.reductions) {
      const Node& node = program_.nodes[id];
      if (node.size > 0) {
        body += fmt::format("    arrays[{}] = v{};\n", source_.target(id), node.operands[0]);
        continue;
      }
      text += start(id);
      body += accumulate(id, fmt::format("v{}", node.operands[0]));
      totals += fmt::format("    v{0} = warp_total(v{0});\n", id);
    }
    return text +
           fmt::format(fmt::runtime(kWarpLoop), fmt::arg("length", stage.length),
                       fmt::arg("stride", form_.stride), fmt::arg("header", form_.header),
                       fmt::arg("body", body)) +
           totals;
  }

 private:
  [[nodiscard]] std::string fill_in_warp(NodeId array) const {
    const Node& node = program_.nodes[array];
    std::string operands;
    for (const NodeId id : node.inputs()) {
      operands += fmt::format("arrays + {}, ", program_.array_start[id]);
    }
    return fmt::format("    {}_in_warp<{}>({}arrays + {});\n",
                       node.op == Op::convolve ? "convolve" : "running_sum", node.size, operands,
                       program_.array_start[array]);
  }

  // Coordinates in registers can only be indexed in an unrolled loop. A program that gathers has
  // them in memory.
  [[nodiscard]] std::string loop(int length, const std::string& body) const {
    constexpr int kMostUnrolled = 64;  // longer loops overflow the code cache
    const int unrolled = length <= kMostUnrolled ? length : 4;
    return fmt::format("\n#pragma unroll {}\n    for (int i = 0; i < {}; ++i) {{\n{}\n    }}\n",
                       program_.gathers() ? 2 : unrolled, length, body);
  }

  // The kernels pass a fit's columns as `shared` and `observed`.
  [[nodiscard]] std::string expression(NodeId id) const {
    const Node& node = program_.nodes[id];
    if (node.op == Op::shared) return fmt::format("shared[{}]", node.offset / form_.stride);
    if (node.op == Op::row && node.length > 0) {
      return fmt::format("observed[{}]", (node.offset - form_.header) / form_.stride);
    }
    return source_.expression(id);
  }

  const Program& program_;
  const Form& form_;
  ProgramSource source_;
};

}  // namespace

std::string objective_source(const Program& program, const Form& form, bool elementwise,
                             Precision precision) {
  const Writer writer(program, form, precision);
  const Stage& main = program.shared_stage();
  std::string members;
  if (program.array_size > 0)
    members = fmt::format("mutable Real arrays[{}]; ", program.array_size);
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
  return fmt::format(fmt::runtime(kObjective), fmt::arg("table", writer.declarations()),
                     fmt::arg("elementwise", elementwise), fmt::arg("has_tables", form.stride > 0),
                     fmt::arg("tally", tally), fmt::arg("add", add), fmt::arg("members", members),
                     fmt::arg("before", before),
                     fmt::arg("term", fmt::format("{}    return {{{}}};\n",
                                                  writer.assign(main.body, "const Real "), terms)),
                     fmt::arg("after", fmt::format("{}{}    return v{};\n", sums, after,
                                                   program.stages.back().outputs.front().node)));
}

std::string whole_curve_source(const Program& program, const Form& form, Precision precision) {
  const Writer writer(program, form, precision);
  std::string body;
  for (const Stage& stage : program.stages) {
    body += Writer::declare(stage.scalars) + Writer::declare(stage.reductions) + '\n' +
            writer.in_warp(stage);
  }
  return fmt::format(fmt::runtime(kWholeCurve), fmt::arg("table", writer.declarations()),
                     fmt::arg("array_size", program.array_size), fmt::arg("body", body),
                     fmt::arg("cost", program.stages.back().outputs.front().node));
}

std::string lines_source(const Program& program, const Form& form) {
  const Writer writer(program, form, Precision::float64);
  const Stage& stage = program.last_loop();
  std::string members;
  std::string before;
  for (const Stage& earlier : std::span(program.stages.data(), &stage)) {
    members += Writer::declare(earlier.scalars);
    before += writer.in_warp(earlier);
  }
  std::string body = writer.assign(stage.body, "const Real ");
  for (const formula::Output& output : stage.outputs) {
    body += fmt::format("    out[{}] = v{};\n", output.offset / form.stride, output.node);
  }
  return fmt::format(fmt::runtime(kLines), fmt::arg("table", writer.declarations()),
                     fmt::arg("members", members + Writer::declare(stage.scalars)),
                     fmt::arg("before", before + writer.assign(stage.scalars, "")),
                     fmt::arg("body", body));
}

}  // namespace swarmfit::gpu
