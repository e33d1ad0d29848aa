// swarmfit._core: the public C++ interface, for the package around it.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <exception>
#include <utility>

#include "swarmfit/swarmfit.hpp"

namespace swarmfit::python {
namespace {

namespace nb = nanobind;

using Numbers = nb::ndarray<nb::numpy, double>;
using Costs = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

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

std::vector<Bounds> bounds_of(nb::handle given, nb::handle x0) {
  std::vector<std::array<double, 2>> pairs;
  if (!nb::try_cast(given, pairs)) {
    throw InputError("bounds: expected (min, max) for each dimension, as in [(-5, 5)] * 10");
  }
  std::vector<double> start;
  if (!x0.is_none() && !(nb::try_cast(x0, start) && start.size() == pairs.size())) {
    throw InputError("x0: expected " + std::to_string(pairs.size()) + " numbers, as in the bounds");
  }
  std::vector<Bounds> bounds(pairs.size());
  for (std::size_t d = 0; d < bounds.size(); ++d) {
    bounds[d] = {pairs[d][0], pairs[d][1]};
    if (!start.empty()) bounds[d].start = start[d];
  }
  return bounds;
}

nb::tuple fields_of(const Minimum& found) {
  return nb::make_tuple(copy_of(found.x), found.cost, found.status, found.stop, found.iterations,
                        found.evaluations, found.searches, found.agreeing, found.device,
                        found.timing);
}

// A formula's row is its cost, its parameters, and four counts.
std::span<const double> point_of(const Results& row) {
  return std::span(row.numbers).subspan(1, row.numbers.size() - 5);
}

nb::tuple fields_of(const Results& row) {
  const std::span<const double> x = point_of(row);
  const std::span<const double> counts = std::span(row.numbers).last(4);
  return fields_of(Minimum{row,
                           {x.begin(), x.end()},
                           row.numbers[0],
                           row.texts[0],
                           row.texts[1],
                           static_cast<std::int64_t>(counts[0]),
                           static_cast<std::int64_t>(counts[1]),
                           static_cast<int>(counts[2]),
                           static_cast<int>(counts[3])});
}

// The columns of a vector are NAME[0], NAME[1], ...
nb::dict parameters_of(const Results& row) {
  const std::span<const double> x = point_of(row);
  const auto names = std::span(row.columns).subspan(2, x.size());
  nb::dict parameters;
  for (std::size_t first = 0, end = 1; first < x.size(); first = end++) {
    while (end < x.size() && names[end].ends_with(']') && !names[end].ends_with("[0]")) ++end;
    const std::string_view name = names[first];
    parameters[text_of(name.substr(0, name.find('[')))] =
        name.ends_with(']') ? nb::cast(copy_of(x.subspan(first, end - first))) : nb::cast(x[first]);
  }
  return parameters;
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

nb::tuple minimize_function(const nb::callable& costs_of, nb::handle pairs, nb::handle x0,
                            const nb::dict& keys, nb::handle progress, nb::handle checkpoint,
                            bool resume, const nb::list& warnings) {
  const std::vector<Bounds> bounds = bounds_of(pairs, x0);
  const auto batch = [&](std::span<const double> points, std::span<double> costs) {
    const nb::gil_scoped_acquire acquire;
    const auto given = nb::cast<Costs>(costs_of(copy_of(points, {costs.size(), bounds.size()})));
    std::copy_n(given.data(), std::min(costs.size(), given.size()), costs.begin());
  };
  return fields_of(Call(keys, progress, checkpoint, resume)(
      [&](const Options& options) { return minimize(batch, bounds, options); }, warnings));
}

// The GIL stays with the caller: a step is short, and that keeps other threads out of it.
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
      .def("minimum", [](const Results& row) { return fields_of(row); })
      .def("parameters", parameters_of)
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
  module.def("run", run_job, nb::arg().none(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg());
  module.def("minimize", minimize_function, nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace
}  // namespace swarmfit::python

// NOLINTNEXTLINE(modernize-*,performance-*,readability-*): nanobind's own code
NB_MODULE(_core, module) { swarmfit::python::bind(module); }
