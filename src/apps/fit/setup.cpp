// Chooses a fit's precision and the sizes of its searches.
#include "apps/fit/setup.hpp"

#include <algorithm>
#include <cmath>

#include "apps/fit/index_columns.hpp"
#include "apps/fit/programs.hpp"
#include "apps/fit/readers/curve_file.hpp"
#include "apps/fit/result_table.hpp"
#include "apps/refuse.hpp"
#include "base/machine.hpp"
#include "cuda/backend.hpp"
#include "formula/scope.hpp"
#include "search/resolve.hpp"

namespace swarmfit::fit {
namespace {

const FitOptions& completed(FitOptions& options, const CurveSource& source) {
  if (options.loss == FitLoss::poisson && (options.weights || !options.sigma.empty())) {
    refuse((options.weights ? *options.weights : options.sigma.front()).origin,
           "the Poisson loss knows its own noise; leave it out");
  }
  for (const char* name : {"value", "y"}) {
    if (options.y.empty() && readers::find_column(source.columns(), name)) {
      options.y = {{name, "fit.y"}};
    }
  }
  if (options.y.empty())
    refuse(source.name(), "no column is called y; name the one to fit with fit.y");
  return options;
}

// A caller's function is called on the caller's thread, as the reference does all its work.
Settings suited_to(const FitOptions& options, Settings settings) {
  if (!formula::states_of(options.formula).names.empty()) {
    if (settings.swarm.strategy == Strategy::plain || !settings.polish.value_or(true)) {
      throw InputError(
          "differential equations are fitted by descents; leave strategy and polish out");
    }
    if (settings.precision == Precision::float32)
      throw InputError("precision: differential equations need float64");
    settings.precision = Precision::float64;
  }
  if (!options.function) return settings;
  if (settings.device.kind == DeviceKind::cuda) {
    throw InputError("device: a GPU cannot call your function; write the model as a formula");
  }
  settings.device = {DeviceKind::reference};
  settings.precision = Precision::float64;
  settings.threads = 1;
  return settings;
}

// The device is chosen once the curves are read, but the GPU can start in the meantime.
std::jthread start_gpu_if_likely(Device device, const CurveSource& source) {
  constexpr std::size_t kPointsWorthAGpu = 20'000'000;
  const bool is_likely =
      device.kind == DeviceKind::cuda ||
      (device.kind == DeviceKind::automatic && source.expected_points() >= kPointsWorthAGpu);
  return is_likely ? gpu::start_early(device.index) : std::jthread();
}

// Whether float32 can square the axis's values, and resolve its width.
bool suits_float32(const Axis& axis) {
  const double size = std::max(-axis.lower, axis.upper);
  return size > 1e-8 && size < 1e8 && size < 1000 * axis.width();
}

// Only the search can be in float32. It gains time on many curves, and needs a polish after it.
Precision precision_for(const Setup& setup) {
  if (setup.settings.precision != Precision::automatic) return setup.settings.precision;
  const bool gains = setup.count() > kFewCurves && setup.settings.polish.value_or(true) &&
                     !setup.model.has_constraints();
  return gains && std::ranges::all_of(setup.model.space().axes(), suits_float32)
             ? setup.layout.precision
             : Precision::float64;
}

// A short search and a polish, repeated as often as needed, beat a long search.
search::Defaults defaults_for(const Setup& setup) {
  const int searched = setup.model.searched();
  const bool is_few = setup.count() <= kFewCurves;
  // A convolution or a call takes so long that the polish makes better use of it.
  const bool is_costly = setup.model.convolves() || setup.options.function;
  search::Defaults defaults{.precision = setup.layout.precision,
                            .particles = 16,
                            .iterations = std::max(searched * (is_few && !is_costly ? 4 : 1), 1),
                            .restarts = is_few ? 2047 : 255,
                            .stall = 50,
                            .inertia = {0.5, 0.5, {}},
                            .attraction = 1.49618,
                            .max_velocity = 0.3,
                            .topology = Topology::global,
                            .boundary = Boundary::reflect};
  // The polish cannot move a step, so the swarm has to converge on its own.
  constexpr int kLongerWithSteps = 10;
  if (setup.model.has_steps()) {
    defaults.iterations *= kLongerWithSteps;
    defaults.inertia = {0.7298, 0.7298, {}};
  }
  if (setup.is_plain() || !setup.settings.polish.value_or(true)) {
    defaults.particles = 64;
    defaults.iterations = 2000;
    defaults.restarts = 3;
    defaults.inertia = {0.7298, 0.7298, {}};
  }
  if (setup.model.equations()) {
    defaults.particles = defaults.iterations = 1;
    if (is_few) defaults.restarts = 8191;
    if (setup.settings.stop.seconds) defaults.restarts = 1 << 20;
  }
  if (searched == 0) defaults.restarts = 0;
  return defaults;
}

}  // namespace

Setup::Setup(CurveSource& source, FitOptions& stated, const Settings& wishes) try
    : options(completed(stated, source)),
      wishes(suited_to(options, wishes)),
      settings(this->wishes),
      limits_searches(wishes.swarm.restarts || wishes.stop.evaluations),
      gpu_start(start_gpu_if_likely(settings.device, source)),
      name(source.name()),
      grid(source.grid()),
      model(options, source.columns(), !is_plain() && settings.polish.value_or(true)),
      kept_dataset(std::make_shared<Dataset>(source, model, settings.device,
                                             settings.threads.value_or(default_threads()))),
      dataset(*kept_dataset),
      layout(dataset.layout(!is_plain())) {
  check_indices(model, dataset);
  check_derived_names(options);
  if (has_shared() && model.parameters().has_data_bounds()) widen_shared_bounds();
  make_plan();
} catch (const formula::TooLarge&) {
  formula::refuse_size(stated.formula);
}

Setup::Setup(const Setup& whole, const Settings& wishes) try
    : options(whole.options),
      wishes(wishes),
      settings(wishes),
      limits_searches(whole.limits_searches),
      name(whole.name),
      model(options, whole.model.columns(), !is_plain() && settings.polish.value_or(true), true),
      dataset(whole.dataset),
      layout(whole.layout) {
  make_plan();
} catch (const formula::TooLarge&) {
  formula::refuse_size(whole.options.formula);
}

// A shared parameter may go as far as any curve's bounds let it.
void Setup::widen_shared_bounds() {
  const std::vector<Slot>& slots = model.parameters().slots();
  std::vector<double> widest = layout.common;
  dataset.scan([&](const Samples& samples) {
    for (std::size_t curve = samples.first(); curve < samples.end(); ++curve) {
      if (samples.summary(curve).status != Status::ok) continue;
      const std::vector<double> own = samples.constants(layout, curve);
      for (std::size_t i = 0; i < slots.size(); ++i) {
        if (!slots[i].is_shared) continue;
        if (slots[i].role == Slot::Role::lower) widest[i] = std::fmin(widest[i], own[i]);
        if (slots[i].role == Slot::Role::upper) widest[i] = std::fmax(widest[i], own[i]);
      }
    }
    return true;
  });
  layout.common = std::move(widest);
}

void Setup::make_plan() {
  layout.precision = precision_for(*this);
  const bool hops = model.suits_hops() && !is_plain() && settings.polish.value_or(true) &&
                    (!model.equations() || count() <= kFewCurves);
  layout.held = hops ? model.searched() : 0;
  const search::Defaults defaults = defaults_for(*this);
  const std::size_t most_searches =
      settings.swarm.restarts.value_or(is_plain() ? 0 : defaults.restarts) + std::size_t{1};

  Problem problem = search_problem(model, layout);
  problem.constants = dataset.constants(layout);
  const std::size_t likely =
      is_plain() ? most_searches
                 : std::max<std::size_t>(count() > kFewCurves ? 1024 / count() : 256, 2);
  // Differential equations go on until a deadline.
  const bool is_endless = model.equations() && settings.stop.seconds && count() <= kFewCurves;
  problem.rows = count() * std::min(is_endless ? std::size_t{1} << 16 : likely, most_searches);
  problem.is_one_problem = count() == 1;
  plan = search::resolve(settings, defaults, std::move(problem));
  plan.problem.rows = std::max(plan.problem.rows, count() * round_on_a_gpu());
  lines = std::make_unique<CurveLines>(polish_of(plan.problem).lines, plan.problem.constants.data(),
                                       plan.device);
  for (const Bounds& own : bounds()) starts.push_back(own.start);
  if (model.has_constraints()) constraints = std::make_unique<Constraints>(model);
}

int Setup::round_on_a_gpu() const {
  constexpr std::size_t kWarpsAtOnce = 1024;
  if (!model.equations() || count() > kFewCurves || plan.device.kind != DeviceKind::cuda) return 0;
  return static_cast<int>(kWarpsAtOnce / std::max<std::size_t>(count(), 1));
}

Scoring Setup::scoring() const {
  const bool has_counts = options.loss == FitLoss::poisson;
  return {model.local_unknowns() + model.shared_unknowns(), has_counts || !options.sigma.empty(),
          has_counts};
}

double Setup::searched_points(const Summary& summary) const {
  const auto points = static_cast<double>(summary.points);
  const bool is_sampled = summary.length > layout.terms && !constraints;
  return is_sampled ? points * layout.terms / static_cast<double>(summary.length) : points;
}

double Setup::as_squares(double cost, double points) const {
  return model.fits_sigma() ? points * std::exp(cost / points - 1 - kLogOfTwoPi) : cost;
}

double Setup::from_squares(double squares, double points) const {
  return model.fits_sigma() ? points * (std::log(squares / points) + 1 + kLogOfTwoPi) : squares;
}

std::vector<double> Setup::starts_of(const Samples& samples, std::size_t curve) const {
  std::vector<double> own = starts;
  const std::vector<double> constants = samples.constants(layout, curve);
  const std::vector<Bounds>& placed = polish_of(plan.problem).bounds;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (placed[i].start_place > 0)
      own[i] = constants[placed[i].start_place - layout.constant_offset(0)];
  }
  return own;
}

void Setup::put_in_order(const Samples& samples, std::size_t curve,
                         std::span<double> record) const {
  std::vector<double> ordered(record.begin(), record.end());
  model.terms().put_in_order(ordered, starts_of(samples, curve));
  const double* x = ordered.data() + kCoordinates;
  if (!constraints || constraints->are_met(constraints->at(x, samples.constants(layout, curve)))) {
    std::ranges::copy(ordered, record.begin());
  }
}

}  // namespace swarmfit::fit
