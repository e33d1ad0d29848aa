// Minimizes a function that another process computes: bbob.py starts it for each problem.
//
//   bbob_driver SEED EVALUATIONS VARIANT LOWER UPPER [LOWER UPPER ...]
//
// For each batch it writes a uint64 count and that many points, and reads as many costs, all in the
// machine's own binary. It ends when its input does.
#include <cstdint>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "apps/minimize/outside_solver.hpp"

namespace swarmfit {
namespace {

class NoSink final : public ResultSink {
 public:
  void begin(const Table& /*no_rows*/) override {}
  void write(const Table& /*block*/) override {}
};

struct InputEnded : std::exception {};

void ask_parent(std::span<const double> points, std::span<double> costs) {
  const std::uint64_t count = costs.size();
  std::fwrite(&count, sizeof count, 1, stdout);
  std::fwrite(points.data(), sizeof(double), points.size(), stdout);
  std::fflush(stdout);
  if (std::fread(costs.data(), sizeof(double), count, stdin) != count) throw InputEnded();
}

void apply_variant(const std::string& name, Settings& settings,
                   minimization::StrategyParts& parts) {
  if (name == "default") return;
  const bool is_multistart = name == "no-swarms";
  if (name == "no-textbook-moves" || is_multistart) parts.textbook_moves = false;
  if (name == "no-shaped" || is_multistart) parts.shaped_swarms = parts.kink_polish = false;
  if (name == "no-coordinates" || is_multistart) parts.coordinate_swarms = false;
  if (name == "no-memory") parts.memory = 1;
  if (name == "lasting-memory") parts.memory = 1 << 30;
  if (name == "no-magnitudes") parts.magnitudes = false;
  if (name == "no-kink-polish") parts.kink_polish = false;
  if (name == "no-growth") settings.swarm.particles = 16;
  if (name == "no-polish" || name == "textbook") settings.polish = false;
  if (name == "textbook") {
    settings.swarm.strategy = Strategy::plain;
    settings.swarm.restarts = 1000;
  }
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 5) throw std::invalid_argument("SEED EVALUATIONS VARIANT LOWER UPPER ...");
  Settings settings;
  minimization::StrategyParts parts;
  settings.seed = std::stoull(arguments[0]);
  settings.stop.evaluations = std::stoll(arguments[1]);
  apply_variant(arguments[2], settings, parts);
  std::vector<Axis> axes;
  for (std::size_t i = 3; i < arguments.size(); i += 2) {
    axes.push_back({{std::stod(arguments[i]), std::stod(arguments.at(i + 1))}});
  }
  NoSink sink;
  minimization::make_outside_solver({ask_parent, {}, axes}, settings, parts)->solve(sink, {});
}

}  // namespace
}  // namespace swarmfit

int main(int argc, char** argv) {
  try {
    swarmfit::run({argv + 1, argv + argc});
  } catch (const swarmfit::InputEnded&) {
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bbob_driver: %s\n", error.what());
    return 2;
  }
}
