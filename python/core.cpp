// The extension module swarmfit._core, which binds the public C++ interface for the Python package.
#include <algorithm>
#include <chrono>
#include <exception>
#include <optional>
#include <utility>

#include "python/calls.hpp"
#include "python/gil.hpp"
#include "python/tracker.hpp"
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

  Results run(nb::handle file, bool on_gpu) {
    options_.on_gpu = on_gpu;
    const auto job = job_path_of(file);
    return without_gil([&] { return run_file(job, options_); });
  }

  // It gets a tuple of arrays, and returns one of just as many values as are needed.
  void set_model(nb::handle model) {
    options_.model = [this, model](std::span<const std::span<const double>> arguments,
                                   std::span<double> values) {
      const GilSwitch taken(thread_);
      nb::list arrays;
      for (const std::span<const double> argument : arguments) arrays.append(copy_of(argument));
      const auto given = nb::cast<Costs>(call(model, nb::make_tuple(arrays, values.size())));
      std::copy_n(given.data(), std::min(values.size(), given.size()), values.begin());
    };
  }

  // Returns the numbers, and the axis that the points had.
  nb::tuple analyse(const Results& results, nb::handle file, const std::string& wanted,
                    const nb::dict& variables) {
    const std::filesystem::path job = job_path_of(file);
    const std::vector<Setting> settings = settings_of(variables);
    auto [array, axis] = without_gil([&] {
      const FittedCurves curves(results, options_, job);
      if (wanted == "axis") return std::pair(CurveNumbers{{0}, {}}, curves.axis());
      if (wanted == "predict") return std::pair(curves.predict(settings), curves.axis());
      if (wanted == "band") return std::pair(curves.band(settings), curves.axis());
      return std::pair(wanted == "residuals" ? curves.residuals() : curves.covariance(),
                       curves.axis());
    });
    return nb::make_tuple(array_of(std::move(array.numbers), array.shape), axis);
  }

  void report(const Results& results, nb::handle file, nb::handle page) {
    const std::filesystem::path job = job_path_of(file);
    const std::filesystem::path path = path_of(page, "report");
    without_gil([&] {
      FittedCurves(results, options_, job).report(path);
      return true;
    });
  }

  // `work` gets the numbers and the values of the calls, the seconds, and a list for its replies.
  // `describe` first gets the parameters. An exception of theirs stops the run in good order.
  void set_black_box(nb::handle work, nb::handle describe, int workers, nb::handle history) {
    options_.workers = workers;
    if (!history.is_none()) options_.history = path_of(history, "history");
    options_.caller = [=, this, is_described = false](std::span<const swarmfit::Call> wanted,
                                                      double seconds,
                                                      std::vector<Reply>& replies) mutable {
      if (raised_ && !wanted.empty()) return;
      const GilSwitch taken(thread_);
      const nb::list given;
      try {
        if (!wanted.empty() && !std::exchange(is_described, true)) {
          call(describe, nb::make_tuple(tuples_of(*wanted[0].parameters)));
        }
        call(work, nb::make_tuple(numbers_of(wanted), values_of(wanted), seconds, given));
      } catch (const nb::python_error&) {
        if (!raised_) raised_ = std::current_exception();
      }
      for (const nb::handle reply : given) add_reply(reply, wanted, replies);
    };
  }

  void set_bounds(nb::handle pairs, nb::handle x0, nb::handle integers) {
    options_.bounds = bounds_of(pairs, x0, integers);
  }

  // Those of `run`, if it ended with an exception of Python's.
  std::optional<Results> results_so_far;

  [[nodiscard]] nb::list warnings() const { return texts_of(warnings_); }

 private:
  using Clock = std::chrono::steady_clock;

  static std::filesystem::path job_path_of(nb::handle file) {
    return file.is_none() ? std::filesystem::path() : path_of(file, "job");
  }

  template <class Solve>
  std::invoke_result_t<Solve> without_gil(const Solve& solve) {
    std::optional<GilSwitch> released(std::in_place, thread_);
    auto result = solve();
    released.reset();
    if constexpr (std::is_same_v<decltype(result), Results>) {
      if (raised_ && options_.caller) results_so_far = result;
    }
    if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
    return result;
  }

  // False if the body raised an exception.
  template <class Body>
  bool goes_on(const Body& body) {
    const GilSwitch taken(thread_);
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
    if (raised_) return true;
    if (Clock::now() - polled_ < kPollEvery) return false;
    const bool is_quiet = goes_on([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      return true;
    });
    polled_ = Clock::now();
    return !is_quiet;
  }

  PyThreadState* thread_ = nullptr;
  Options options_;
  std::vector<std::string> warnings_;
  std::exception_ptr raised_;
  Clock::time_point polled_ = Clock::now();
};

// These calls keep the GIL. Each is short, and holding it stops two threads from using one swarm at
// once.
struct SizedSwarm : Swarm {
  SizedSwarm(nb::handle pairs, nb::handle x0, nb::handle integers, const nb::dict& keys)
      : Swarm(bounds_of(pairs, x0, integers), settings_of(keys)), dimensions(nb::len(pairs)) {}
  SizedSwarm(nb::handle pairs, nb::handle x0, nb::handle integers, const nb::dict& keys,
             const nb::bytes& saved)
      : Swarm(bounds_of(pairs, x0, integers), settings_of(keys), {saved.c_str(), saved.size()}),
        dimensions(nb::len(pairs)) {}

  [[nodiscard]] Numbers rows_of(std::span<const double> points) const {
    return copy_of(points, {points.size() / dimensions, dimensions});
  }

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
      .def_prop_ro("parameters",
                   [](const Results& results) { return tuples_of(results.parameters); })
      .def("history", [](const Results& results) { return results.history(); })
      .def_prop_ro("failure", [](const Results& results) { return text_of(results.failure); })
      .def_ro("rows", &Results::rows)
      .def_ro("shape", &Results::shape)
      .def_ro("is_text", &Results::is_text)
      .def_prop_ro("columns", [](const Results& results) { return texts_of(results.columns); })
      .def_prop_ro("numbers",
                   [](Results& results) {
                     const std::size_t width = std::ranges::count(results.is_text, false);
                     return Numbers(results.numbers.data(), {results.rows, width});
                   })
      .def_prop_ro("is_on_gpu", [](const Results& results) { return results.on_gpu.gpu >= 0; })
      .def("gpu_column", gpu_column)
      .def("texts", [](const Results& results, std::size_t place) {
        return texts_of(results.texts, place, std::ranges::count(results.is_text, true));
      });
}

void bind_swarm(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<SizedSwarm>(module, "Swarm")
      .def(nb::init<nb::handle, nb::handle, nb::handle, const nb::dict&>(), any, any, any, any)
      .def(nb::init<nb::handle, nb::handle, nb::handle, const nb::dict&, const nb::bytes&>(), any,
           any, any, any, any)
      .def("ask", [](SizedSwarm& swarm) { return swarm.rows_of(swarm.ask()); })
      .def("ask",
           [](SizedSwarm& swarm, std::size_t count) { return swarm.rows_of(swarm.ask(count)); })
      .def("save",
           [](const SizedSwarm& swarm) {
             const std::string saved = swarm.save();
             return nb::bytes(saved.data(), saved.size());
           })
      .def("tell",
           [](SizedSwarm& swarm, const Costs& costs, const Costs& points) {
             swarm.tell({costs.data(), costs.size()}, {points.data(), points.size()});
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
  nb::class_<GpuArray>(module, "GpuArray")
      .def(nb::init<nb::handle>())
      .def("is_plain", &GpuArray::is_plain);
  nb::class_<DictTracker>(module, "Tracker")
      .def(nb::init<const nb::dict&>())
      .def("update", &DictTracker::update)
      .def("warnings", &DictTracker::warnings);
  module.def("version", version);
  module.def("explain_doubt", [](const std::string& word) { return explain_doubt(word); });
  const auto any = nb::arg().none();
  nb::class_<Call>(module, "Call")
      .def(nb::init<const nb::dict&, nb::handle, nb::handle, nb::handle>(), any, any, any, any,
           nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
      .def("run", &Call::run, any, nb::arg())
      .def("set_model", &Call::set_model, nb::keep_alive<1, 2>())
      .def("analyse", &Call::analyse, nb::arg(), any, nb::arg(), nb::arg())
      .def("report", &Call::report, nb::arg(), any, any)
      .def("set_black_box", &Call::set_black_box, any, any, any, any, nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>())
      .def("set_bounds", &Call::set_bounds, any, any, any)
      .def_ro("results_so_far", &Call::results_so_far, nb::rv_policy::copy)
      .def("warnings", &Call::warnings);
}

}  // namespace
}  // namespace swarmfit::python

// NOLINTNEXTLINE(modernize-*,performance-*,readability-*): nanobind's own code
NB_MODULE(_core, module) { swarmfit::python::bind(module); }
