#include "tests/support/stepping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "apps/minimize/test_function.hpp"
#include "apps/pose/observations.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "backends/reference/backend.hpp"
#include "portable/models/pose_polish.hpp"
#include "tests/support/formulas.hpp"
#include "tests/support/solving.hpp"

namespace swarmfit::test {
namespace {

constexpr int kIterations = 40;

// Any number of landmarks and modes, by spreading and recombining those of the built-in face.
pose::Model model_of(int points, int modes) {
  const pose::Model face = pose::readers::built_in_face();
  const auto pick = [&](const std::vector<pose::Point3>& from, int shift) {
    std::vector<pose::Point3> picked;
    picked.reserve(points);
    for (int i = 0; i < points; ++i) picked.push_back(from[(13 * i + 30 + shift) % from.size()]);
    return picked;
  };
  pose::Model model{pick(face.points, 0), {}, {}};
  const auto known = static_cast<int>(face.modes.size());
  for (int mode = 0; mode < modes; ++mode) {
    model.modes.push_back({"", pick(face.modes[mode % known].displacement, mode / known)});
  }
  return model;
}

Batch face_batch(const StepCase& step_case, Settings settings) {
  const pose::Model model = model_of(step_case.size, step_case.modes);
  pose::PoseOptions options = scene_camera();
  options.loss = step_case.loss;
  if (step_case.objective == ObjectiveKind::pose) {
    options.search = pose::PoseSearch::all;
    options.camera.focal_px = Range{400, 900};
  }
  pose::PoseSetup setup = pose::set_up_pose(model, options, step_case.size, "");
  setup.problem.rows = step_case.rows;
  Batch batch{search::resolve(settings, setup.defaults(), setup.problem), {}};

  const auto rows = static_cast<std::size_t>(step_case.rows);
  const pose::Scene scene =
      pose::generate_scene(model, {.faces = rows, .shape = 1, .noise_px = 0.5});
  const std::size_t size = setup.problem.form.row_size();
  batch.rows.resize(rows * size);
  for (std::size_t row = 0; row < rows; ++row) {
    pose::pack_face(setup, scene.faces, row, std::span(batch.rows).subspan(row * size, size));
  }
  return batch;
}

Batch formula_batch(const StepCase& step_case, const Settings& settings) {
  std::unique_ptr<search::Solver> solver;
  if (step_case.modes == 0) {
    formula::FormulaProblem problem =
        problem_of(step_case.formula, {vector_of("x", -2, 3, step_case.size)});
    if (step_case.size < 10) problem.parameters.push_back(ranged("a", 1, 2));
    solver = minimization::make_formula_solver(problem, settings);
  } else {
    Columns curves({"t", "y"});
    for (int row = 0; row < step_case.rows; ++row) {
      // Some batches share their variable, and the others have curves of unequal length.
      const int points = step_case.size - (step_case.rows < 10 ? row : 0);
      curves.add_curve(points, [&](int i) {
        return std::vector{3.0 * i / points,
                           2 * std::exp(-2.0 * i / points) + 0.1 * std::sin(i * i + row)};
      });
    }
    fit::FitOptions options = fit_of(step_case.formula, {vector_of("h", -1, 3, step_case.modes),
                                                         vector_of("k", 0.5, 2, step_case.modes)});
    if (step_case.loss == Loss::huber) options.loss = fit::FitLoss::huber;
    solver = fit::make_fit_solver(curves, options, settings);
  }
  return {solver->plan(), solver->sample_rows(step_case.rows)};
}

// `scale(i)` is the size against which entry i's error is measured.
template <class Scale>
void expect_close(const char* what, const std::vector<double>& found,
                  const std::vector<double>& wanted, double tolerance, const Scale& scale) {
  ASSERT_EQ(found.size(), wanted.size()) << what;
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (found[i] == wanted[i]) continue;
    ASSERT_NEAR(found[i], wanted[i], tolerance * scale(i)) << what << " " << i;
  }
}

void expect_same_swarms(backends::Backend& backend, backends::Backend& reference,
                        const Plan& plan) {
  const Problem& problem = plan.problem;
  const bool single = plan.precision == Precision::float32;
  const double tolerance = single ? 1e-6 : 1e-12;
  // A pose that grazes the camera's plane magnifies rounding, and so does a fit's linear part.
  const double cost_tolerance = tolerance * (problem.has_polish() ? 1e4 : 100);
  const auto range = [&](std::size_t i) { return problem.axes[i % problem.axes.size()].width(); };
  const auto progress = backend.progress();
  const auto wanted_progress = reference.progress();
  const auto states = backend.states();
  const auto wanted_states = reference.states();
  for (std::size_t swarm = 0; swarm < wanted_progress.size(); ++swarm) {
    SCOPED_TRACE(fmt::format("swarm {}, iteration {}", swarm, wanted_progress[swarm].iteration));
    const backends::SwarmState& found = states[swarm];
    const backends::SwarmState& wanted = wanted_states[swarm];
    const auto cost = [&](std::size_t i) { return std::abs(wanted.best_cost[i]) + 1; };
    // Where the old and the new cost agree to within rounding, either point may be kept.
    const auto best_range = [&](std::size_t i) {
      const std::size_t particle = i / problem.form.dimensions;
      const double gap = std::abs(found.best_cost[particle] - wanted.best_cost[particle]);
      const bool kept_other =
          (found.best[i] == found.position[i]) != (wanted.best[i] == wanted.position[i]);
      return single && kept_other && gap < tolerance * cost(particle) ? range(i) / tolerance
                                                                      : range(i);
    };
    expect_close("position", found.position, wanted.position, tolerance, range);
    expect_close("velocity", found.velocity, wanted.velocity, tolerance, range);
    expect_close("best cost", found.best_cost, wanted.best_cost, cost_tolerance, cost);
    expect_close("best", found.best, wanted.best, tolerance, best_range);
    expect_close("leader", backend.leader(swarm), reference.leader(swarm), tolerance, range);
    EXPECT_EQ(progress[swarm].leader.particle, wanted_progress[swarm].leader.particle);
    EXPECT_EQ(progress[swarm].leader.cost, std::ranges::min(found.best_cost));
    EXPECT_EQ(progress[swarm].iteration, wanted_progress[swarm].iteration);
    EXPECT_EQ(progress[swarm].stop, wanted_progress[swarm].stop);
  }
}

std::size_t rows_in(const Batch& batch) {
  return batch.rows.size() / batch.plan.problem.form.row_size();
}

}  // namespace

std::vector<StepCase> step_cases() {
  using enum ObjectiveKind;
  using enum Topology;
  using enum Boundary;
  return {{sphere, 1, 1},
          {sphere, 33, 1025},
          {sphere, 1025, 2, 0, ring},
          {rastrigin, 31, 33, 0, global, reflect},
          {rastrigin, 1025, 31},
          {rastrigin, 70001, 13},
          {rosenbrock, 33, 31, 0, ring, reflect},
          {rosenbrock, 1025, 6},
          {rosenbrock, 2, 130},
          {ackley, 40, 64},
          {griewank, 23, 5, 0, ring},
          {sphere, 35, 7, 0, von_neumann, wrap},
          {rastrigin, 1026, 3, 0, random, wrap},
          {rastrigin, 40, 9, 0, random},
          {rosenbrock, 34, 5, 0, von_neumann, reflect, 1, Loss::squares, Rule::fully_informed},
          {sphere, 19, 2, 0, global, clamp, 1, Loss::squares, Rule::fully_informed},
          {rastrigin, 37, 33, 0, global, wrap, 1, Loss::squares, Rule::comprehensive},
          {ackley, 4099, 21, 0, random, reflect, 1, Loss::squares, Rule::competitive},
          {rotation, 17, 9, 0, ring, clamp, 3, Loss::cauchy, Rule::competitive},
          {pose, 24, 5, 10, global, clamp, 9, Loss::squares},
          {pose, 23, 7, 3, ring, reflect, 6, Loss::huber},
          {pose, 40, 68, 14, global, clamp, 3},
          {pose, 300, 33, 1},
          {rotation, 16, 68, 14, global, clamp, 5},
          {rotation, 33, 31, 30, ring, clamp, 2},
          {rotation, 8, 204, 130},
          {formula, 1025, 33, 0, global, reflect, 1, Loss::squares, Rule::inertia,
           "sum(x^2 - 10*cos(x - range(33)))"},
          {formula, 33, 6, 0, ring, clamp, 1, Loss::squares, Rule::inertia,
           "a*sum((x[1:] - mean(x))^2) + prod(cos(x[::2])) + max(x)"},
          {formula, 31, 1, 0, global, clamp, 1, Loss::squares, Rule::inertia, "exp(a)*x[0]"},
          {formula, 16, 25, 1, global, reflect, 70, Loss::squares, Rule::inertia,
           "sum(h*exp(-t*k)) + 0.1*t"},
          {formula, 23, 300, 2, ring, clamp, 3, Loss::huber, Rule::inertia,
           "h[0]*exp(-t*k[0]) + h[1]*cos(t*k[1])"},
          {formula, 9, 40, 7, global, clamp, 2, Loss::squares, Rule::inertia,
           "sum(h*exp(-(t - range(7)/2)^2*k*4))"},
          {formula, 11, 270, 2, global, reflect, 3, Loss::squares, Rule::inertia,
           "convolve(h[0]*exp(-t*k[0]), interp(t - k[1]/4, t, cos(3*t)))/50 + h[1]"},
          {formula, 16, 37, 2, ring, clamp, 12, Loss::huber, Rule::inertia,
           "cumsum(h[0]*exp(-t*k[0]))/9 - h[1]*convolve(cos(t*k[1]), 0.1)"}};
}

std::string case_name(const ::testing::TestParamInfo<StepCase>& info) {
  const std::array names{"sphere",   "rastrigin", "rosenbrock", "ackley",
                         "griewank", "pose",      "rotation",   "formula"};
  return fmt::format("{}_{}x{}", names.at(static_cast<std::size_t>(info.param.objective)),
                     info.param.particles, info.param.size);
}

Batch make_batch(const StepCase& step_case, Precision precision) {
  Settings settings;
  settings.seed = 0x123456789ABCDEF;
  settings.device.kind = DeviceKind::cpu;
  settings.threads = 1;
  settings.precision = precision;
  settings.swarm.particles = step_case.particles;
  settings.swarm.iterations = kIterations;
  settings.swarm.rule = step_case.rule;
  if (!constricts(step_case.rule)) settings.swarm.inertia = Inertia{0.9, 0.4, 5};
  settings.swarm.topology = step_case.topology;
  settings.swarm.boundary = step_case.boundary;
  settings.stop.stall = 7;
  if (step_case.formula != nullptr) return formula_batch(step_case, settings);
  if (step_case.objective >= ObjectiveKind::pose) return face_batch(step_case, settings);
  return {minimization::make_function_solver(step_case.objective, step_case.size, false, settings)
              ->plan(),
          {1.0}};
}

void start(backends::Backend& backend, const Batch& batch, std::size_t first, std::size_t count) {
  const std::size_t size = batch.plan.problem.form.row_size();
  std::copy_n(&batch.rows[first * size], count * size, backend.staging().begin());
  backend.load(backends::row_streams(batch.plan.seed, first, count));
  // Swarms of one batch stop at different times.
  std::vector<int> limits(count);
  for (std::size_t i = 0; i < count; ++i) limits[i] = (first + i) % 3 == 1 ? 4 : kIterations;
  backend.start(limits);
}

void expect_steps_match_reference(backends::Backend& backend, const Batch& batch) {
  SCOPED_TRACE(backend.name() +
               (batch.plan.precision == Precision::float32 ? " float32" : " float64"));
  const auto reference = backends::reference::make_backend(batch.plan, rows_in(batch));
  start(backend, batch, 0, rows_in(batch));
  start(*reference, batch, 0, rows_in(batch));
  expect_same_swarms(backend, *reference, batch.plan);
  for (const int iterations : {1, 12}) {
    backend.advance(iterations);
    reference->advance(iterations);
    expect_same_swarms(backend, *reference, batch.plan);
    if (batch.plan.precision == Precision::float32) break;
  }
}

void expect_polish_matches_reference(backends::Backend& backend, const Batch& batch) {
  SCOPED_TRACE(backend.name());
  const auto reference = backends::reference::make_backend(batch.plan, rows_in(batch));
  for (backends::Backend* each : {&backend, reference.get()}) {
    start(*each, batch, 0, rows_in(batch));
    each->advance(10);
  }
  for (const int evaluations : {0, 3}) {
    const auto found = backend.polish(evaluations, infinity<double>());
    const auto wanted = reference->polish(evaluations, infinity<double>());
    expect_close("record", {found.begin(), found.end()}, {wanted.begin(), wanted.end()}, 1e-4,
                 [&](std::size_t i) { return std::abs(wanted[i]) + 1; });
  }
}

void expect_pieces_repeat(backends::Backend& backend, const Batch& batch) {
  SCOPED_TRACE(backend.name());
  const std::size_t rows = rows_in(batch);
  start(backend, batch, 0, rows);
  backend.advance(15);
  const std::vector<backends::SwarmState> whole = backend.states();

  for (std::size_t first = 0; first < rows; first += 2) {
    const std::size_t count = std::min<std::size_t>(2, rows - first);
    start(backend, batch, first, count);
    for (const int iterations : {1, 6}) backend.advance(iterations);
    const std::vector<backends::SwarmState> saved = backend.states();
    const std::vector<Progress<double>> progress = backend.progress();
    const std::vector<double> leader = backend.leader(0);
    start(backend, batch, first, count);
    backend.restore(saved, progress);
    EXPECT_EQ(backend.leader(0), leader);
    backend.advance(8);
    const std::vector<backends::SwarmState> pieces = backend.states();
    for (std::size_t i = 0; i < count; ++i) {
      const backends::SwarmState& piece = pieces[i];
      EXPECT_TRUE(piece.position == whole[first + i].position) << "row " << first + i;
      EXPECT_TRUE(piece.best_cost == whole[first + i].best_cost) << "row " << first + i;
    }
  }
}

}  // namespace swarmfit::test
