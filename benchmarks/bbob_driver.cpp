// Minimizes a function that another process computes: bbob.py starts it for each problem.
//
//   bbob_driver SEED EVALUATIONS VARIANT BATCH INTEGERS LOWER UPPER [LOWER UPPER ...]
//
// So many of the first dimensions are integers, and a BATCH of 0 leaves that to the searches.
// For each batch it writes a uint64 count and that many points, and reads as many costs, all in the
// machine's own binary. It ends when its input does.
#include <cstdint>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "apps/minimize/black_box/solver.hpp"

namespace swarmfit {
namespace {

class NoSink final : public ResultSink {
 public:
  void begin(const Table& /*no_rows*/) override {}
  void write(const Table& /*block*/) override {}
};

struct InputEnded : std::exception {};

void ask_parent(std::span<const Call> calls, double /*seconds*/, std::vector<Reply>& replies) {
  const std::uint64_t count = calls.size();
  if (count == 0) return;
  std::fwrite(&count, sizeof count, 1, stdout);
  for (const Call& call : calls) std::fwrite(call.x.data(), sizeof(double), call.x.size(), stdout);
  std::fflush(stdout);
  for (const Call& call : calls) {
    Reply& reply = replies.emplace_back();
    reply.number = call.number;
    if (std::fread(&reply.cost, sizeof(double), 1, stdin) != 1) throw InputEnded();
  }
}

void run(const std::vector<std::string>& arguments) {
  constexpr std::size_t kFirstBound = 5;
  if (arguments.size() <= kFirstBound) {
    throw std::invalid_argument("SEED EVALUATIONS VARIANT BATCH INTEGERS LOWER UPPER ...");
  }
  Settings settings;
  settings.seed = std::stoull(arguments[0]);
  settings.stop.stall = kStallOff;
  settings.stop.evaluations = std::stoll(arguments[1]);
  black_box::Statement stated;
  const std::string& variant = arguments[2];
  if (variant.starts_with("no-")) stated.without = {variant.substr(3)};
  if (variant == "textbook") {
    settings.polish = false;
    settings.swarm.strategy = Strategy::plain;
    settings.swarm.restarts = 1000;
  }
  if (const int batch = std::stoi(arguments[3]); batch > 0) stated.batch = batch;
  stated.box.caller = ask_parent;
  stated.box.workers = 0;
  std::vector<Axis>& axes = stated.box.bounds.emplace();
  for (std::size_t i = kFirstBound; i < arguments.size(); i += 2) {
    axes.push_back({{std::stod(arguments[i]), std::stod(arguments.at(i + 1))}});
    axes.back().discrete = axes.size() <= std::stoul(arguments[4]);
  }
  NoSink sink;
  black_box::make_solver(stated, settings, [](const std::string&) {}, nullptr)->solve(sink, {});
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
