#include "tests/support/loop_programs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "formula/derivative.hpp"

namespace swarmfit::test {
namespace {

using formula::Expr;
using formula::Graph;

// One chain of random steps, taken both in a graph and on the numbers of one point.
class LoopChain {
 public:
  LoopChain(Graph& graph, std::span<const double> x, unsigned seed)
      : graph_(graph), random_(seed), x_(x), numbers_(x.begin(), x.end()) {
    point_ = vector_ = graph.load(Op::coordinate, 0, size());
    for (int step = 0; step < 7; ++step) {
      const int kind = below(6);
      if (kind == 0) gather();
      if (kind == 1) slice();
      if (kind == 2) add_element();
      if (kind == 3) mix();
      if (kind >= 4) scatter();
    }
    mix();
  }

  [[nodiscard]] Expr total() const { return graph_.reduce(Op::sum, vector_, size()); }
  [[nodiscard]] double value() const { return std::reduce(numbers_.begin(), numbers_.end()); }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(numbers_.size()); }
  int below(int end) { return static_cast<int>(random_() % end); }

  std::vector<int> picks(int count, int end) {
    std::vector<int> result(count);
    for (int& pick : result) pick = below(end);
    return result;
  }

  void keep(const std::vector<int>& indices) {
    std::vector<double> kept(indices.size());
    std::ranges::transform(indices, kept.begin(), [&](int i) { return numbers_[i]; });
    numbers_ = kept;
  }

  // Some are longer than a block of the interpreters.
  void gather() {
    const std::vector<int> indices = picks(1 + below(below(2) == 0 ? 4 : 90), size());
    vector_ = graph_.gather(vector_, indices);
    keep(indices);
  }

  void slice() {
    std::vector<int> indices;
    for (int i = size() - 1; i >= 0; i -= 2) indices.push_back(i);
    vector_ = graph_.slice(vector_, size() - 1, -2, static_cast<int>(indices.size()));
    keep(indices);
  }

  void add_element() {
    const int i = below(size());
    vector_ = vector_ - apply(Op::cos, graph_.slice(vector_, i, 1, 0)) * graph_.datum(0.5);
    const double shift = std::cos(numbers_[i]) * 0.5;
    for (double& number : numbers_) number -= shift;
  }

  void mix() {
    const std::vector<int> indices = picks(size(), static_cast<int>(x_.size()));
    const std::vector<int> rows = picks(size(), 5);
    const std::vector<double> data = random_numbers(5, random_());
    vector_ = apply(Op::sin, vector_) * graph_.gather(graph_.list(data), rows) -
              graph_.gather(point_, indices) / (vector_ * vector_ + 2);
    for (int i = 0; i < size(); ++i) {
      const double v = numbers_[i];
      numbers_[i] = std::sin(v) * data[rows[i]] - x_[indices[i]] / (v * v + 2);
    }
  }

  // Some targets get no element, so the result is clamped.
  void scatter() {
    const Op op = std::array{Op::sum, Op::product, Op::least, Op::greatest}.at(below(4));
    const int count = 1 + below(9);
    const std::vector<int> targets = picks(size(), count);
    const bool is_scalar = below(5) == 0;
    const Expr body = apply(Op::sin, is_scalar ? graph_.slice(vector_, 0, 1, 0) : vector_);
    const Expr reduced = graph_.reduce_by(op, body, targets, count);
    vector_ = apply(Op::max, apply(Op::min, reduced, like(body, 3)), like(body, -3));
    std::vector<double> results(count, start_of<double>(op));
    for (int i = 0; i < size(); ++i) {
      double& result = results[targets[i]];
      result = operate(step_of(op), result, std::sin(numbers_[is_scalar ? 0 : i]), 0.0);
    }
    for (double& result : results) result = std::clamp(result, -3.0, 3.0);
    numbers_ = results;
  }

  Graph& graph_;
  std::mt19937 random_;
  std::span<const double> x_;
  Expr point_;
  Expr vector_;
  std::vector<double> numbers_;
};

}  // namespace

std::vector<double> random_numbers(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> numbers(count);
  for (double& number : numbers) number = std::uniform_real_distribution(-2.0, 2.0)(random);
  return numbers;
}

formula::Program LoopCase::program() const {
  Graph graph;
  return {graph, std::array{formula::Output{build(graph).id}}};
}

formula::Program LoopCase::with_gradient() const {
  Graph graph;
  const Expr cost = build(graph);
  std::vector<formula::Output> outputs{{cost.id}};
  formula::append_gradient(
      formula::differentiate(std::array{formula::Slope{cost, graph.constant(1)}}), 1, outputs);
  return {graph, outputs};
}

LoopCase pair_sum(int atoms) {
  std::vector<int> first;
  std::vector<int> second;
  for (int i = 0; i < atoms; ++i) {
    for (int j = 0; j < i; ++j) {
      first.push_back(i);
      second.push_back(j);
    }
  }
  const auto build = [=](Graph& graph) {
    Expr square = graph.constant(0);
    for (int axis = 0; axis < 3; ++axis) {
      const Expr x = graph.load(Op::coordinate, axis * atoms, atoms);
      const Expr difference = graph.gather(x, first) - graph.gather(x, second);
      square = square + difference * difference;
    }
    const Expr s = 1 / raise(square, graph.constant(3));
    return graph.reduce(Op::sum, s * 4 * (s - 1), s.length());
  };
  const auto value = [=](std::span<const double> x) {
    double energy = 0;
    for (std::size_t k = 0; k < first.size(); ++k) {
      const auto along = [&](int axis) {
        return x[axis * atoms + first[k]] - x[axis * atoms + second[k]];
      };
      const double distance = std::hypot(along(0), along(1), along(2));
      energy += 4 * (std::pow(distance, -12) - std::pow(distance, -6));
    }
    return energy;
  };
  return {"pairs of " + std::to_string(atoms), 3 * atoms, build, value};
}

LoopCase matrix_times_vector(int rows, int columns, unsigned seed) {
  const std::vector<double> matrix = random_numbers(std::size_t{1} * rows * columns, seed);
  const std::vector<double> wanted = random_numbers(rows, seed + 1);
  const auto build = [=](Graph& graph) {
    std::vector<int> row(matrix.size());
    std::vector<int> column(matrix.size());
    for (int k = 0; k < rows * columns; ++k) {
      row[k] = k / columns;
      column[k] = k % columns;
    }
    const Expr x = apply(Op::sin, graph.load(Op::coordinate, 0, columns));
    const Expr terms = graph.gather(x, column) * graph.list(matrix);
    const Expr found = graph.reduce_by(Op::sum, terms, row, rows);
    const Expr miss = found - graph.list(wanted);
    return graph.reduce(Op::sum, miss * miss, rows);
  };
  const auto value = [=](std::span<const double> x) {
    double cost = 0;
    for (int i = 0; i < rows; ++i) {
      double miss = -wanted[i];
      for (int j = 0; j < columns; ++j) miss += matrix[i * columns + j] * std::sin(x[j]);
      cost += miss * miss;
    }
    return cost;
  };
  return {"matrix of " + std::to_string(rows) + " rows", columns, build, value};
}

LoopCase random_loops(unsigned seed) {
  const int dimensions = 1 + static_cast<int>(seed % 11);
  const auto build = [=](Graph& graph) {
    return LoopChain(graph, std::vector<double>(dimensions), seed).total();
  };
  const auto value = [=](std::span<const double> x) {
    Graph unused;
    return LoopChain(unused, x, seed).value();
  };
  return {"chain " + std::to_string(seed), dimensions, build, value};
}

std::vector<LoopCase> loop_cases(unsigned random) {
  std::vector cases{pair_sum(2), pair_sum(13), matrix_times_vector(1, 1, 1),
                    matrix_times_vector(37, 5, 2)};
  for (unsigned seed = 0; seed < random; ++seed) cases.push_back(random_loops(seed));
  return cases;
}

}  // namespace swarmfit::test
