// The extension module swarmfit._core, which binds the public C++ interface for the Python package.
#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include "python/gil.hpp"
#include "python/values.hpp"

namespace swarmfit::python {
namespace {

// One call of the solver, without the GIL. An exception from a signal handler or the callback stops
// the run in good order, so that its checkpoint is saved, and is raised after that.
class Call {
 public:
  Call(const nb::dict& keys, nb::handle progress, nb::handle checkpoint, nb::handle resume) {
    options_.keys = settings_of(keys);
    if (!checkpoint.is_none()) options_.checkpoint = path_of(checkpoint, "checkpoint");
    options_.resume = static_cast<bool>(nb::bool_(resume));
    options_.warn = [this](const std::string& message) { warnings_.push_back(message); };
    options_.is_cancelled = [this] { return has_signal(); };
    if (progress.is_none()) return;
    options_.progress = [this, progress](const Update& update) {
      return goes_on([&] {
        return nb::cast<bool>(
            call(progress, nb::make_tuple(update.share_done, update.iterations, update.evaluations,
                                          update.cost, copy_of(update.x))));
      });
    };
  }

  template <class Solve>
  auto run(const Solve& solve, nb::list warnings) {
    auto result = solve_without_gil(solve);
    if (raised_) std::rethrow_exception(raised_);
    for (const std::string& message : warnings_) warnings.append(text_of(message));
    return result;
  }

  Gil gil;

 private:
  using Clock = std::chrono::steady_clock;

  template <class Solve>
  auto solve_without_gil(const Solve& solve) {
    const Gil::Switch released(gil);
    return solve(options_);
  }

  // False if the body raised an exception.
  template <class Body>
  bool goes_on(const Body& body) {
    const Gil::Switch taken(gil);
    try {
      return body();
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      return false;
    }
  }

  // This checks only now and then, because a busy Python thread keeps the GIL for 5 ms.
  bool has_signal() {
    constexpr std::chrono::milliseconds kPollEvery(50);
    if (Clock::now() - polled_ < kPollEvery) return false;
    const bool is_quiet = goes_on([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return true;
    });
    polled_ = Clock::now();
    return !is_quiet;
  }

  Options options_;
  std::vector<std::string> warnings_;
  std::exception_ptr raised_;
  Clock::time_point polled_ = Clock::now();
};

Results run_job(nb::handle file, const nb::dict& keys, nb::handle progress, nb::handle checkpoint,
                nb::handle resume, const nb::list& warnings) {
  const auto job = file.is_none() ? std::filesystem::path() : path_of(file, "job");
  return Call(keys, progress, checkpoint, resume)
      .run([&](const Options& options) { return run_file(job, options); }, warnings);
}

nb::tuple minimize_function(nb::handle costs_of, nb::handle pairs, nb::handle x0,
                            const nb::dict& keys, nb::handle progress, nb::handle checkpoint,
                            nb::handle resume, const nb::list& warnings) {
  const std::vector<Bounds> bounds = bounds_of(pairs, x0);
  Call solving(keys, progress, checkpoint, resume);
  const auto batch = [&](std::span<const double> points, std::span<double> costs) {
    const Gil::Switch taken(solving.gil);
    const auto given = nb::cast<Costs>(
        call(costs_of, nb::make_tuple(copy_of(points, {costs.size(), bounds.size()}))));
    std::copy_n(given.data(), std::min(costs.size(), given.size()), costs.begin());
  };
  return fields_of(solving.run(
      [&](const Options& options) { return minimize(batch, bounds, options); }, warnings));
}

// These calls keep the GIL. Each is short, and holding it stops two threads from using one swarm at
// once.
struct SizedSwarm : Swarm {
  SizedSwarm(nb::handle pairs, nb::handle x0, const nb::dict& keys)
      : Swarm(bounds_of(pairs, x0), settings_of(keys)), dimensions(nb::len(pairs)) {}

  std::size_t dimensions;
};

template <class Error>
void bind_error(nb::module_& module, const char* name, const char* full_name, PyObject* base) {
  PyObject* type = PyErr_NewException(full_name, base, nullptr);
  module.attr(name) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetObject(static_cast<PyObject*>(python_type), text_of(error.what()).ptr());
        }
      },
      type);
}

void bind_results(nb::module_& module) {
  nb::class_<Results>(module, "Results")
      .def_ro("device", &Results::device)
      .def_ro("timing", &Results::timing)
      .def_ro("interrupted", &Results::interrupted)
      .def_ro("rows", &Results::rows)
      .def_ro("is_text", &Results::is_text)
      .def_prop_ro("columns",
                   [](const Results& results) {
                     nb::list names;
                     for (const std::string& name : results.columns) names.append(text_of(name));
                     return names;
                   })
      .def_prop_ro("numbers",
                   [](Results& results) {
                     const std::size_t width = std::ranges::count(results.is_text, false);
                     return Numbers(results.numbers.data(), {results.rows, width});
                   })
      .def("texts", [](const Results& results, std::size_t place) {
        const std::size_t width = std::ranges::count(results.is_text, true);
        nb::list cells;
        for (; place < results.texts.size(); place += width)
          cells.append(text_of(results.texts[place]));
        return cells;
      });
}

void bind_swarm(nb::module_& module) {
  nb::class_<SizedSwarm>(module, "Swarm")
      .def(nb::init<nb::handle, nb::handle, const nb::dict&>(), nb::arg().none(), nb::arg().none(),
           nb::arg())
      .def("ask",
           [](SizedSwarm& swarm) {
             const std::span<const double> points = swarm.ask();
             return copy_of(points, {points.size() / swarm.dimensions, swarm.dimensions});
           })
      .def("tell",
           [](SizedSwarm& swarm, const Costs& costs) { swarm.tell({costs.data(), costs.size()}); })
      .def("is_done", [](const SizedSwarm& swarm) { return swarm.is_done(); })
      .def("best_x", [](const SizedSwarm& swarm) { return copy_of(swarm.best_x()); })
      .def("best_cost", [](const SizedSwarm& swarm) { return swarm.best_cost(); })
      .def("evaluations", [](const SizedSwarm& swarm) { return swarm.evaluations(); });
}

void bind(nb::module_& module) {
  // Objects that are alive when Python exits are no fault of ours.
  nb::set_leak_warnings(false);
  bind_error<InputError>(module, "InputError", "swarmfit.InputError", PyExc_ValueError);
  bind_error<MachineError>(module, "MachineError", "swarmfit.MachineError", PyExc_RuntimeError);
  bind_results(module);
  bind_swarm(module);
  module.def("version", version);
  const auto any = nb::arg().none();
  module.def("run", run_job, any, any, any, any, any, any);
  module.def("minimize", minimize_function, any, any, any, any, any, any, any, any);
}

}  // namespace
}  // namespace swarmfit::python

// NOLINTNEXTLINE(modernize-*,performance-*,readability-*): nanobind's own code
NB_MODULE(_core, module) { swarmfit::python::bind(module); }
