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

#include "apps/minimize/black_box.hpp"
#include "apps/minimize/solver.hpp"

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

void apply_variant(const std::string& name, Settings& settings, minimization::Ablation& without) {
  const bool is_multistart = name == "no-swarms";
  without.swarm_moves = name == "no-swarm-moves" || is_multistart;
  without.magnitudes = name == "no-magnitudes";
  without.kink_polish = name == "no-kink-polish" || name == "no-cma-es" || is_multistart;
  if (name == "no-cma-es" || is_multistart) without.methods.emplace_back("cma-es");
  if (name == "no-coordinates" || is_multistart) without.methods.emplace_back("coordinates");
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
  minimization::Ablation without;
  settings.seed = std::stoull(arguments[0]);
  settings.stop.stall = kStallOff;
  settings.stop.evaluations = std::stoll(arguments[1]);
  apply_variant(arguments[2], settings, without);
  std::vector<Axis> axes;
  for (std::size_t i = 3; i < arguments.size(); i += 2) {
    axes.push_back({{std::stod(arguments[i]), std::stod(arguments.at(i + 1))}});
  }
  NoSink sink;
  minimization::make_solver(
      minimization::set_up_black_box({ask_parent, {}, axes}, settings, without))
      ->solve(sink, {});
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
