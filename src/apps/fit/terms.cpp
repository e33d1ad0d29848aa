// Two terms are alike if their graphs hash alike once each one's own coordinates are numbered in
// the order in which it uses them.
#include "apps/fit/terms.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "apps/fit/linearity.hpp"

namespace swarmfit::fit {
namespace {

using formula::Graph;
using formula::NodeId;
using Hash = std::uint64_t;

using Summands = std::vector<std::pair<NodeId, bool>>;  // each with its sign

// A sum that uses its parts twice, over and over, has far more terms than nodes.
constexpr std::size_t kMostSummands = 1000;

Summands summands(Graph& graph, NodeId model);

// A convolution or a running sum of a sum is the sum of those of its terms.
Summands along_curve(Graph& graph, NodeId id) {
  const formula::Node node = graph[id];
  Summands parts = summands(graph, node.operands[0]);
  NodeId other = node.operands[1];
  if (node.op == Op::convolve) {
    if (Summands second = summands(graph, other); second.size() > parts.size()) {
      parts = std::move(second);
      other = node.operands[0];
    }
  }
  for (auto& [part, is_negative] : parts) {
    part = graph.along_curve(node.op, node.step, {&graph, part}, {&graph, other}).id;
  }
  return parts;
}

Summands summands(Graph& graph, NodeId model) {
  Summands found;
  for (std::vector open{std::pair(model, false)}; !open.empty();) {
    const auto [id, is_negative] = open.back();
    open.pop_back();
    const formula::Node node = graph[id];
    if (node.op == Op::add || node.op == Op::subtract) {
      open.emplace_back(node.operands[1], is_negative != (node.op == Op::subtract));
      open.emplace_back(node.operands[0], is_negative);
    } else if (spans_curve(node.op)) {
      for (const auto& [part, flips] : along_curve(graph, id)) {
        found.emplace_back(part, is_negative != flips);
      }
    } else {
      found.emplace_back(id, is_negative);
    }
    if (found.size() > kMostSummands) return {{model, false}};
  }
  return found;
}

// It does not look into the nodes of `closed`.
std::vector<int> coordinates_in(const Graph& graph, NodeId term, std::set<NodeId> closed = {}) {
  std::vector<int> found;
  for (std::vector open{term}; !open.empty();) {
    const NodeId id = open.back();
    open.pop_back();
    if (!closed.insert(id).second) continue;
    if (graph[id].op == Op::coordinate) found.push_back(graph[id].offset);
    std::ranges::copy(graph[id].inputs(), std::back_inserter(open));
  }
  std::ranges::sort(found);
  return found;
}

// Summands of several observables that have the same coordinates are one term, as are the real and
// the imaginary part of an impedance. Each is marked with its observable and its sign.
Summands terms_of(std::span<const formula::Expr> curves) {
  Graph& graph = *curves.front().graph;
  if (curves.size() == 1) return summands(graph, curves.front().id);
  std::map<std::vector<int>, formula::Expr> joined;
  for (std::size_t k = 0; k < curves.size(); ++k) {
    for (const auto& [id, is_negative] : summands(graph, curves[k].id)) {
      const double mark = static_cast<double>(k + 2) * (is_negative ? -1 : 1);
      const formula::Expr part = formula::Expr{&graph, id} * mark;
      formula::Expr& term = joined[coordinates_in(graph, id)];
      term = term ? term + part : part;
    }
  }
  Summands terms;
  for (const auto& entry : joined) terms.emplace_back(entry.second.id, false);
  return terms;
}

Hash mixed(Hash hash, Hash more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 29U);
}

class TermShape {
 public:
  // `label(coordinate)` stands for it in the hash.
  TermShape(const Graph& graph, NodeId term, const auto& label) : graph_(graph), term_(term) {
    for (const NodeId id : graph.sources({&term, 1})) {
      const formula::Node& node = graph[id];
      Hash hash = mixed(static_cast<Hash>(node.op) + 1, std::bit_cast<Hash>(node.value));
      hash = mixed(hash, node.op == Op::coordinate ? label(node.offset) : node.offset);
      for (const NodeId operand : operands_of(id)) hash = mixed(hash, hashes_.at(operand));
      hashes_[id] = hash;
    }
  }

  [[nodiscard]] Hash hash() const { return hashes_.at(term_); }

  // In the order of their first use.
  [[nodiscard]] std::vector<int> coordinates() const {
    std::vector<int> found;
    std::set<NodeId> seen;
    for (std::vector open{term_}; !open.empty();) {
      const NodeId id = open.back();
      open.pop_back();
      if (!seen.insert(id).second) continue;
      if (graph_[id].op == Op::coordinate) found.push_back(graph_[id].offset);
      for (const NodeId operand : operands_of(id)) open.push_back(operand);
    }
    return found;
  }

 private:
  // The order of a sum's or a product's operands means nothing, so their hashes decide it.
  [[nodiscard]] std::vector<NodeId> operands_of(NodeId id) const {
    const formula::Node& node = graph_[id];
    std::vector<NodeId> operands(node.inputs().begin(), node.inputs().end());
    const bool commutes = node.op == Op::add || node.op == Op::multiply;
    if (commutes && hashes_.at(operands[1]) < hashes_.at(operands[0])) {
      std::swap(operands[0], operands[1]);
    }
    return operands;
  }

  const Graph& graph_;
  NodeId term_;
  std::unordered_map<NodeId, Hash> hashes_;
};

}  // namespace

Terms::Terms(std::span<const formula::Expr> curves, std::span<const formula::Expr> sigmas,
             std::vector<Bounds> bounds, int searched)
    : bounds_(std::move(bounds)), is_amplitude_(bounds_.size()) {
  Graph& graph = *curves.front().graph;
  const Summands terms = terms_of(curves);
  if (terms.size() < 2) return;
  std::vector<int> users(bounds_.size());
  for (const auto& [term, is_negative] : terms) {
    for (const int coordinate : coordinates_in(graph, term)) ++users[coordinate];
  }
  // Exchanging terms leaves the curves as they are, and so a sigma that sees only those.
  std::set<NodeId> wholes;
  for (const formula::Expr curve : curves) wholes.insert(curve.id);
  for (const formula::Expr sigma : sigmas) {
    for (const int coordinate : coordinates_in(graph, sigma.id, wholes)) ++users[coordinate];
  }

  std::map<Hash, std::vector<Coordinates>> by_shape;
  std::vector<Hash> shapes;  // of the searched terms
  for (const auto& [term, is_negative] : terms) {
    // A shared coordinate is itself, and the labels of the others are negative.
    Coordinates own =
        TermShape(graph, term, [&](int i) { return users[i] > 1 ? i : -1; }).coordinates();
    std::erase_if(own, [&](int i) { return users[i] > 1; });
    if (own.empty()) continue;
    for (const int i : own) {
      is_amplitude_[i] = is_linear({&graph, term}, std::array{graph.load(Op::coordinate, i).id});
    }
    const auto label = [&](int i) {
      return users[i] > 1 ? i : -1 - static_cast<int>(std::ranges::find(own, i) - own.begin());
    };
    const Hash shape = mixed(TermShape(graph, term, label).hash(), is_negative ? 1 : 2);
    by_shape[shape].push_back(own);
    if (std::ranges::min(own) >= searched) continue;
    own_.insert(own_.end(), own.begin(), own.end());
    std::erase_if(own, [&](int i) { return i >= searched; });
    searched_.push_back(std::move(own));
    shapes.push_back(shape);
  }
  alike_.resize(shapes.size());
  for (int term = 0; term < count(); ++term) {
    for (int step = 1; step < count(); ++step) {
      const int other = (term + step) % count();
      if (shapes[other] == shapes[term] && searched_[other].size() == searched_[term].size()) {
        alike_[term].push_back(other);
      }
    }
  }
  for (auto& [shape, family] : by_shape) {
    std::ranges::sort(family, {}, [](const Coordinates& own) { return std::ranges::min(own); });
    if (family.size() > 1) families_.push_back(std::move(family));
  }
}

// A wrong fit mostly has one term where two belong, or two where one belongs. The first needs a
// split, and the second a release of both.
void Terms::hop(int number, const Stream& stream, std::span<double> held) const {
  const int term = number % count();
  const int round = number / count();
  const std::vector<int>& alike = alike_[term];
  if (round % 2 == 1 && !alike.empty()) {
    split(term, alike[round / 2 % alike.size()], stream, held);
    return;
  }
  if (count() > 2 && round % 6 == 2) release(nearest(term, held), held);
  if (count() > 2 && round % 6 == 4) release((term + 1) % count(), held);
  release(term, held);
}

void Terms::release(int term, std::span<double> held) const {
  for (const int coordinate : searched_[term]) held[coordinate] = not_a_number();
}

int Terms::nearest(int term, std::span<const double> held) const {
  if (alike_[term].empty()) return (term + 1) % count();
  const Coordinates& mine = searched_[term];
  const auto distance = [&](int other) {
    double sum = 0;
    for (std::size_t k = 0; k < mine.size(); ++k) {
      sum += square((held[mine[k]] - held[searched_[other][k]]) / bounds_[mine[k]].width());
    }
    return sum;
  };
  return std::ranges::min(alike_[term], {}, distance);
}

// Puts the term beside the other.
void Terms::split(int term, int other, const Stream& stream, std::span<double> held) const {
  // The two part by up to this share of their range, and mostly by far less.
  constexpr double kWidest = 0.05;
  const Coordinates& mine = searched_[term];
  const Coordinates& theirs = searched_[other];
  for (std::size_t k = 0; k < mine.size(); ++k) {
    const Array<Uint32, kQuad> words = draw(stream, static_cast<Uint32>(k), kRuleQuad, 0);
    const Bounds& bounds = bounds_[theirs[k]];
    const double middle = held[theirs[k]];
    const double reach =
        is_number(bounds.anchor) ? std::abs(middle - bounds.anchor) : bounds.width();
    const double step = kWidest * reach * uniform(words[0]) * (2 * uniform(words[1]) - 1);
    held[mine[k]] = bounds_[mine[k]].clamp(middle + step);
    held[theirs[k]] = bounds.clamp(middle - step * uniform(words[2]));
  }
}

bool Terms::has_loose_term(std::span<const double> record, double noise) const {
  constexpr double kLooseError = 0.2;  // as a share of the value
  const std::span<const double> x = record.subspan(kCoordinates);
  return std::ranges::any_of(own_, [&](int i) {
    const double value = is_number(bounds_[i].anchor) ? x[i] - bounds_[i].anchor : x[i];
    return !(noise * x[bounds_.size() + i] <= square(kLooseError * value));
  });
}

bool Terms::wants_swap(const Coordinates& one, const Coordinates& other, std::span<const double> x,
                       std::span<const double> starts) const {
  const auto from_start = [&](int coordinate, double value) {
    const double start = starts[coordinate];
    return is_number(start) ? square((value - start) / bounds_[coordinate].width()) : 0;
  };
  double gain = 0;
  for (std::size_t k = 0; k < one.size(); ++k) {
    for (const auto& [from, to] : {std::pair(one[k], other[k]), {other[k], one[k]}}) {
      if (bounds_[to].clamp(x[from]) != x[from] || bounds_[to].discrete != bounds_[from].discrete) {
        return false;
      }
      gain += from_start(from, x[from]) - from_start(to, x[from]);
    }
  }
  constexpr double kRounding = 1e-12;
  if (std::abs(gain) > kRounding) return gain > 0;
  const auto rank = [&](int i) { return std::pair(bool{is_amplitude_[i]}, i); };
  const auto first = std::ranges::min_element(one, {}, rank) - one.begin();
  return x[other[first]] < x[one[first]];
}

void Terms::put_in_order(std::span<double> record, std::span<const double> starts) const {
  const std::span<double> x = record.subspan(kCoordinates);
  const std::span<double> variances = x.subspan(bounds_.size());
  for (const std::vector<Coordinates>& family : families_) {
    // Without starting values, one pass sorts them.
    bool has_swapped = true;
    for (std::size_t pass = 0; has_swapped && pass < family.size(); ++pass) {
      has_swapped = false;
      for (auto one = family.begin(); one != family.end(); ++one) {
        for (auto other = one + 1; other != family.end(); ++other) {
          if (!wants_swap(*one, *other, x, starts)) continue;
          has_swapped = true;
          for (std::size_t k = 0; k < one->size(); ++k) {
            std::swap(x[(*one)[k]], x[(*other)[k]]);
            std::swap(variances[(*one)[k]], variances[(*other)[k]]);
          }
        }
      }
    }
  }
}

}  // namespace swarmfit::fit
