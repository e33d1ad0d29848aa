// Releases Python's global interpreter lock while solving, and takes it back for callbacks.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <utility>

namespace swarmfit::python {

// When Python exits, it ends a daemon thread that asks for the GIL by unwinding its stack. That is
// not safe in C++ destructors, so here the thread sleeps until the process ends.
template <class Body>
auto unless_exiting(const Body& body) {
  try {
    return body();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

// For its lifetime, releases the GIL if this thread holds it, or takes it if it does not. `saved`
// is null while the GIL is held.
class GilSwitch {
 public:
  explicit GilSwitch(PyThreadState*& saved) : saved_(saved) { flip(); }
  GilSwitch(const GilSwitch&) = delete;
  GilSwitch& operator=(const GilSwitch&) = delete;
  ~GilSwitch() { flip(); }

 private:
  void flip() {
    if (saved_ == nullptr) {
      saved_ = PyEval_SaveThread();
    } else {
      unless_exiting([&] { PyEval_RestoreThread(std::exchange(saved_, nullptr)); });
    }
  }

  PyThreadState*& saved_;
};

inline nanobind::object call(nanobind::handle function, const nanobind::tuple& arguments) {
  PyObject* result =
      unless_exiting([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nanobind::python_error();
  return nanobind::steal(result);
}

}  // namespace swarmfit::python
