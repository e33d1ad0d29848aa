// swarmfit._core: the public C++ interface, for the package around it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

#include "swarmfit/swarmfit.hpp"

namespace swarmfit::python {
namespace {

namespace nb = nanobind;

using Numbers = nb::ndarray<nb::numpy, double>;
template <class Shape>
using Given = nb::ndarray<const double, Shape, nb::c_contig, nb::device::cpu>;
using GivenBounds = Given<nb::shape<-1, 3>>;

// An array of its own, which a user's function may keep or change.
Numbers copy_of(std::span<const double> numbers, std::initializer_list<std::size_t> shape) {
  auto* owned = new std::vector<double>(numbers.begin(), numbers.end());
  const nb::capsule owner(
      owned, [](void* memory) noexcept { delete static_cast<std::vector<double>*>(memory); });
  return {owned->data(), shape, owner};
}

Numbers copy_of(std::span<const double> numbers) { return copy_of(numbers, {numbers.size()}); }

// Messages quote users' files, which may be in any encoding.
nb::object text_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.begin(), std::ssize(text), "replace"));
}

// Each value is a text, a list of them, or an array in C order.
std::vector<Setting> settings_of(const nb::dict& keys) {
  std::vector<Setting> settings;
  for (const auto& [name, value] : keys) {
    auto key = nb::cast<std::string>(name);
    if (nb::isinstance<nb::str>(value)) {
      settings.emplace_back(std::move(key), nb::cast<std::string>(value));
    } else if (nb::isinstance<nb::list>(value)) {
      settings.emplace_back(std::move(key), nb::cast<std::vector<std::string>>(value));
    } else {
      const nb::object array = value.attr("__array_interface__");
      const nb::object address = array["data"][0];
      settings.emplace_back(std::move(key),
                            ArrayView(PyLong_AsVoidPtr(address.ptr()),
                                      nb::cast<std::vector<std::size_t>>(array["shape"]),
                                      nb::cast<std::string>(array["typestr"])));
    }
  }
  return settings;
}

std::vector<Bounds> bounds_of(const GivenBounds& table) {
  std::vector<Bounds> bounds(table.shape(0));
  for (std::size_t d = 0; d < bounds.size(); ++d)
    bounds[d] = {table(d, 0), table(d, 1), table(d, 2)};
  return bounds;
}

// One call of the solver, without the GIL. An exception from a signal handler or the callback stops
// the run in good order, so that its checkpoint is saved, and is raised after that.
class Call {
 public:
  Call(const nb::dict& keys, nb::handle progress, nb::handle checkpoint, bool resume) {
    options_.keys = settings_of(keys);
    if (!checkpoint.is_none()) options_.checkpoint = nb::cast<std::filesystem::path>(checkpoint);
    options_.resume = resume;
    options_.warn = [this](const std::string& message) { warnings_.push_back(message); };
    options_.is_cancelled = [this] { return has_signal(); };
    if (progress.is_none()) return;
    options_.progress = [this, progress](const Update& update) {
      return with_gil([&] {
        return nb::cast<bool>(progress(update.share_done, update.iterations, update.evaluations,
                                       update.cost, copy_of(update.x)));
      });
    };
  }

  template <class Solve>
  auto operator()(const Solve& solve, nb::list warnings) {
    auto result = [&] {
      const nb::gil_scoped_release release;
      return solve(options_);
    }();
    if (raised_) std::rethrow_exception(raised_);
    for (const std::string& message : warnings_) warnings.append(text_of(message));
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // False if the body raised an exception.
  template <class Body>
  bool with_gil(const Body& body) {
    const nb::gil_scoped_acquire acquire;
    try {
      return body();
    } catch (const nb::python_error&) {
      raised_ = std::current_exception();
      return false;
    }
  }

  // Seldom, because a busy Python thread keeps the GIL for 5 ms.
  bool has_signal() {
    if (Clock::now() - polled_ < std::chrono::milliseconds(50)) return false;
    const bool is_quiet = with_gil([] {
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
                bool resume, const nb::list& warnings) {
  const auto job = file.is_none() ? std::filesystem::path() : nb::cast<std::filesystem::path>(file);
  return Call(keys, progress, checkpoint, resume)(
      [&](const Options& options) { return run_file(job, options); }, warnings);
}

Minimum minimize_function(const nb::callable& costs_of, const GivenBounds& table,
                          const nb::dict& keys, nb::handle progress, nb::handle checkpoint,
                          bool resume, const nb::list& warnings) {
  const std::vector<Bounds> bounds = bounds_of(table);
  const auto batch = [&](std::span<const double> points, std::span<double> costs) {
    const nb::gil_scoped_acquire acquire;
    const auto given =
        nb::cast<Given<nb::ndim<1>>>(costs_of(copy_of(points, {costs.size(), bounds.size()})));
    std::copy_n(given.data(), std::min(costs.size(), given.size()), costs.begin());
  };
  return Call(keys, progress, checkpoint, resume)(
      [&](const Options& options) { return minimize(batch, bounds, options); }, warnings);
}

// The GIL stays with the caller: a step is short, and that keeps other threads out of it.
struct SizedSwarm : Swarm {
  SizedSwarm(const GivenBounds& table, const nb::dict& keys)
      : Swarm(bounds_of(table), settings_of(keys)), dimensions(table.shape(0)) {}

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
  nb::class_<RunInfo>(module, "RunInfo")
      .def_ro("device", &RunInfo::device)
      .def_ro("timing", &RunInfo::timing)
      .def_ro("interrupted", &RunInfo::interrupted);

  nb::class_<Results, RunInfo>(module, "Results")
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

  nb::class_<Minimum, RunInfo>(module, "Minimum")
      .def("x", [](const Minimum& minimum) { return copy_of(minimum.x); })
      .def_ro("cost", &Minimum::cost)
      .def_ro("status", &Minimum::status)
      .def_ro("stop", &Minimum::stop)
      .def_ro("iterations", &Minimum::iterations)
      .def_ro("evaluations", &Minimum::evaluations)
      .def_ro("searches", &Minimum::searches)
      .def_ro("agreeing", &Minimum::agreeing);
}

void bind_swarm(nb::module_& module) {
  nb::class_<SizedSwarm>(module, "Swarm")
      .def(nb::init<const GivenBounds&, const nb::dict&>())
      .def("ask",
           [](SizedSwarm& swarm) {
             const std::span<const double> points = swarm.ask();
             return copy_of(points, {points.size() / swarm.dimensions, swarm.dimensions});
           })
      .def("tell",
           [](SizedSwarm& swarm, const Given<nb::ndim<1>>& costs) {
             swarm.tell({costs.data(), costs.size()});
           })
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
  module.def("run", run_job, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg());
  module.def("minimize", minimize_function, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace
}  // namespace swarmfit::python

// NOLINTNEXTLINE(modernize-*,performance-*,readability-*): nanobind's own code
NB_MODULE(_core, module) { swarmfit::python::bind(module); }
