#include "cuda/jit/merit_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <tuple>

#include "cuda/jit/pass_groups.hpp"
#include "formula/program.hpp"

namespace swarmfit::gpu {
namespace {

using formula::kAffine;
using formula::Node;
using formula::NodeId;
using formula::Output;
using formula::Program;
using formula::Stage;

constexpr const char* kMinimaKernel = R"(#include "cuda/kernels/{name}.cuh"
using namespace swarmfit;
using namespace swarmfit::gpu;

struct Merit {{
  using Real = {real};
  static constexpr MinimaShape shape() {{ return {shape}; }}
  template <class Memory>
  static __forceinline__ void run(const MeritData<Real>& data, int lane, Memory point, Memory row,
                                  Memory results, Memory arrays) {{
{body}  }}
}};

extern "C" __global__ void __launch_bounds__(Merit::shape().threads)
merit_job(const __grid_constant__ {launch}<Merit::Real> launch) {{
  run_{name}<Merit>(launch);
}}
)";

// A write to the team's memory in each pass of a loop.
struct Scatter {
  std::string_view memory;
  Op op;
  Output place;  // with the node that it writes
  int lowest = 0;
  int highest = 0;

  // Whether one lane's element here can be another lane's there.
  [[nodiscard]] bool may_meet(const Scatter& other) const {
    const bool is_same = std::tie(place.offset, place.step, place.indices) ==
                         std::tie(other.place.offset, other.place.step, other.place.indices);
    return memory == other.memory && !is_same && lowest <= other.highest && other.lowest <= highest;
  }
};

class TeamWriter {
 public:
  TeamWriter(const Program& program, int lanes)
      : program_(program), lanes_(lanes), places_(2 * program.stages.size()) {
    for (const Stage& stage : program.stages) {
      for (const NodeId id : stage.scalars) line("const Real v{} = {};", id, value(id));
      if (stage.length > 0) {
        write_loop(stage);
        continue;
      }
      for (const Output& output : stage.outputs) {
        line("if (lane == 0) results[{}] += v{};", output.offset, output.node);
      }
    }
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<int>& places() const { return places_; }

 private:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    text_ += "    " + fmt::format(format, std::forward<Values>(values)...) + "\n";
  }

  void meet() {
    if (lanes_ > 1) line("__syncwarp();");
  }

  template <class Placed>
  [[nodiscard]] std::string index(const Placed& place, int start = 0) const {
    const int offset = start + place.offset;
    if (place.indices != kAffine)
      return fmt::format("{} + k{}", offset, columns_.at(place.indices));
    return place.step == 0 ? std::to_string(offset)
                           : fmt::format("{} + {} * i", offset, place.step);
  }

  [[nodiscard]] std::string value(NodeId id) const {
    const Node& node = program_.nodes[id];
    const auto [a, b, c] = node.operands;
    const auto operand = [](NodeId other) { return other < 0 ? "0" : fmt::format("v{}", other); };
    switch (node.op) {
      case Op::constant:
        return fmt::format("Real(__longlong_as_double({:#x}ULL))", std::bit_cast<Seed>(node.value));
      case Op::coordinate:
        return fmt::format("point[{}]", index(node));
      case Op::row:
        return fmt::format("row[{}]", index(node));
      case Op::stored:
        return fmt::format("arrays[{}]", index(node, program_.array_start[a]));
      case Op::table:
        return fmt::format("__ldg(data.table + {})", index(node));
      case Op::lookup:
        return fmt::format("__ldg(data.table + {} + place_in_list(v{}, {}))", node.offset, a,
                           node.step);
      default:
        return fmt::format("search_operate<Op({}), Real>({}, {}, {})", static_cast<int>(node.op),
                           operand(a), operand(b), operand(c));
    }
  }

  // Those with the same list follow each other, since they need no barrier between them.
  [[nodiscard]] std::vector<Scatter> scatters_of(const Stage& stage) const {
    std::vector<Scatter> scatters;
    for (const NodeId id : stage.reductions) {
      const Node& node = program_.nodes[id];
      if (node.size == 0) continue;
      const int offset = program_.array_start[id] + node.offset;
      scatters.push_back({"arrays",
                          step_of(node.op),
                          {node.operands[0], offset, stage.length, node.step, node.indices}});
    }
    for (const Output& output : stage.outputs) scatters.push_back({"results", Op::add, output});
    for (Scatter& scatter : scatters) {
      const auto [lowest, highest] = std::ranges::minmax(elements(scatter.place, stage.length));
      scatter.lowest = lowest;
      scatter.highest = highest;
    }
    std::ranges::sort(scatters, {}, [](const Scatter& each) {
      return std::tie(each.place.indices, each.memory, each.place.offset, each.place.node);
    });
    return scatters;
  }

  [[nodiscard]] std::vector<int> elements(const Output& place, int length) const {
    std::vector<int> result(length);
    for (int i = 0; i < length; ++i) result[i] = formula::element_at(place, program_.indices, i);
    return result;
  }

  // Appends the loop's indices to the places, in the order in which its lanes take the passes.
  // Returns false if the loop needs none.
  bool lay_out(const Stage& stage, std::span<const Scatter> scatters) {
    std::map<int, std::vector<int>> by_list;
    columns_.clear();
    bool needs_pass = false;
    const auto note = [&](const auto& place) {
      if (place.indices != kAffine) columns_.emplace(place.indices, columns_.size());
      needs_pass = needs_pass || place.indices == kAffine;
    };
    for (const NodeId id : stage.body) {
      if (is_load(program_.nodes[id].op)) note(program_.nodes[id]);
    }
    for (const auto& [memory, op, place, lowest, highest] : scatters) {
      note(place);
      const bool may_repeat = place.indices != kAffine || (place.step == 0 && stage.length > 1);
      if (may_repeat && lanes_ > 1)
        by_list.try_emplace(place.indices, elements(place, stage.length));
    }
    if (columns_.empty() && by_list.empty()) return false;
    if (needs_pass) columns_.emplace(kAffine, columns_.size());

    std::vector<std::vector<int>> targets;
    targets.reserve(by_list.size());
    for (auto& entry : by_list) targets.push_back(std::move(entry.second));
    std::vector<int> order(stage.length);
    std::iota(order.begin(), order.end(), 0);
    if (!targets.empty()) order = group_passes(targets, stage.length, lanes_);
    const std::size_t turns = (order.size() - 1) / lanes_ + 1;
    order.resize(turns * lanes_, kIdle);

    const std::size_t start = places_.size();
    const std::size_t number = &stage - program_.stages.data();
    places_[2 * number] = static_cast<int>(start);
    places_[2 * number + 1] = static_cast<int>(turns);
    places_.resize(start + order.size() * columns_.size());
    for (const auto& [list, column] : columns_) {
      for (std::size_t k = 0; k < order.size(); ++k) {
        const int pass = order[k];
        const int place = list == kAffine || pass == kIdle ? pass : program_.indices[list + pass];
        places_[start + (k / lanes_ * columns_.size() + column) * lanes_ + k % lanes_] = place;
      }
    }
    return true;
  }

  // An idle lane repeats a pass, and drops the results.
  void open_loop(const Stage& stage, bool has_places) {
    constexpr int kMostUnrolled = 16;  // so that a lone lane's memory can be in registers
    const int turns = (stage.length - 1) / lanes_ + 1;
    if (!has_places) {
      line("#pragma unroll {}", lanes_ == 1 && turns <= kMostUnrolled ? turns : 2);
      line("for (int turn = 0; turn < {}; ++turn) {{", turns);
      line("const bool live = {} || turn * {} + lane < {};", stage.length % lanes_ == 0, lanes_,
           stage.length);
      line("const int i = live ? turn * {} + lane : 0;", lanes_);
      return;
    }
    const std::size_t header = 2 * (&stage - program_.stages.data());
    line("const int* p{0} = data.places + __ldg(data.places + {0}) + lane;", header);
    line("#pragma unroll 2");
    line("for (int turn = __ldg(data.places + {0} + 1); turn > 0; --turn, p{0} += {1}) {{", header,
         columns_.size() * lanes_);
    for (const auto& [list, column] : columns_) {
      line("const int r{} = __ldg(p{} + {});", column, header, column * lanes_);
      line("const int {} = max(r{}, 0);", list == kAffine ? "i" : fmt::format("k{}", column),
           column);
    }
    line("const bool live = {} || r0 >= 0;", lanes_ == 1);
  }

  void write_loop(const Stage& stage) {
    for (const NodeId id : stage.reductions) {
      const Node& node = program_.nodes[id];
      const std::string start = fmt::format("start_of<Real>(Op({}))", static_cast<int>(node.op));
      if (node.size == 0) {
        line("Real v{} = {};", id, start);
      } else {
        line("for (int i = lane; i < {}; i += {}) arrays[{} + i] = {};", node.size, lanes_,
             program_.array_start[id], start);
      }
    }
    const std::vector<Scatter> scatters = scatters_of(stage);
    if (!scatters.empty()) meet();
    open_loop(stage, lay_out(stage, scatters));
    for (const NodeId id : stage.body) line("const Real v{} = {};", id, value(id));
    for (const NodeId id : stage.reductions) {
      const Node& node = program_.nodes[id];
      if (node.size > 0) continue;
      line("if (live) v{0} = operate<Op({1}), Real>(v{0}, v{2}, 0);", id,
           static_cast<int>(step_of(node.op)), node.operands[0]);
    }
    write_scatters(scatters);
    line("}}");
    for (const NodeId id : stage.reductions) {
      const Node& node = program_.nodes[id];
      if (node.size > 0) continue;
      line("v{0} = across_lanes<Op({1}), {2}>(v{0});", id, static_cast<int>(step_of(node.op)),
           lanes_);
    }
  }

  void write_scatters(std::span<const Scatter> scatters) {
    auto unmet = scatters.begin();
    for (auto scatter = scatters.begin(); scatter != scatters.end(); ++scatter) {
      if (std::any_of(unmet, scatter, [&](const Scatter& s) { return s.may_meet(*scatter); })) {
        meet();
        unmet = scatter;
      }
      line("if (live) {0}[{1}] = operate<Op({2}), Real>({0}[{1}], v{3}, 0);", scatter->memory,
           index(scatter->place), static_cast<int>(scatter->op), scatter->place.node);
    }
    if (!scatters.empty()) meet();
  }

  const Program& program_;
  int lanes_;
  std::string text_;
  std::vector<int> places_;
  std::map<int, std::size_t> columns_;  // of the present loop, by list; kAffine is the pass itself
};

// A lane takes about four coordinates, or sixteen passes of the longest loop. With more lanes the
// sums across them would outweigh the work, and with fewer a swarm would not fill a GPU.
int lanes_for(const MeritProblem& problem) {
  const int longest = std::ranges::max(problem.merit.program->stages, {}, &Stage::length).length;
  // A table has rows enough to fill a GPU, and one lane does the least work on a small problem.
  constexpr int kMostDimensionsOfALane = 8;
  constexpr int kLongestLoopOfALane = 64;
  if (problem.form.is_for_rows && problem.form.dimensions <= kMostDimensionsOfALane &&
      longest <= kLongestLoopOfALane) {
    return 1;
  }
  const int wanted = std::max((problem.form.dimensions + 3) / 4, longest / 16);
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(wanted, 32))));
}

}  // namespace

MeritKernel merit_kernel(const MeritProblem& problem, Precision precision, int lanes) {
  // Every GPU gives a block this much.
  constexpr std::size_t kSharedBytes = 48 << 10;
  const Program& program = *problem.merit.program;
  const MeritForm& form = problem.form;
  MinimaShape shape{form, lanes > 0 ? lanes : lanes_for(problem), 64,
                    form.dimensions + form.row_size() + form.result_size() + program.array_size,
                    false};
  const std::size_t of_warp =
      std::size_t{precision == Precision::float32 ? 4U : 8U} * shape.memory * shape.pitch();
  shape.is_shared = shape.lanes > 1 && of_warp <= kSharedBytes;
  if (shape.is_shared && 2 * of_warp > kSharedBytes) shape.threads = 32;

  const TeamWriter writer(program, shape.lanes);
  const std::string literal = fmt::format(
      "{{{{{}, {}, {}, {}}}, {}, {}, {}, {}}}", form.dimensions, form.constraints, form.is_for_rows,
      form.columns, shape.lanes, shape.threads, shape.memory, shape.is_shared);
  return {shape, precision,
          fmt::format(fmt::runtime(kMinimaKernel),
                      fmt::arg("real", precision == Precision::float32 ? "float" : "double"),
                      fmt::arg("name", form.is_for_rows ? "rows" : "minima"),
                      fmt::arg("launch", form.is_for_rows ? "RowsLaunch" : "MinimaLaunch"),
                      fmt::arg("shape", literal), fmt::arg("body", writer.text())),
          writer.places()};
}

}  // namespace swarmfit::gpu
