// Letting go of Python's lock, and calling back into Python, on the thread that called us.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <utility>

namespace swarmfit::python {

// An exiting Python ends a daemon thread that asks for the GIL by unwinding its stack, which C++
// destructors do not survive. The thread sleeps until the process ends instead.
template <class Body>
auto unless_exiting(const Body& body) {
  try {
    return body();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

// It starts as held.
class Gil {
 public:
  // Lets go of a held one, or takes one that is not, for as long as it lives.
  class Switch {
   public:
    explicit Switch(Gil& gil) : gil_(gil) { gil_.flip(); }
    Switch(const Switch&) = delete;
    Switch& operator=(const Switch&) = delete;
    ~Switch() { gil_.flip(); }

   private:
    Gil& gil_;
  };

 private:
  void flip() {
    if (saved_ == nullptr) {
      saved_ = PyEval_SaveThread();
    } else {
      unless_exiting([&] { PyEval_RestoreThread(std::exchange(saved_, nullptr)); });
    }
  }

  PyThreadState* saved_ = nullptr;
};

inline nanobind::object call(nanobind::handle function, const nanobind::tuple& arguments) {
  PyObject* result =
      unless_exiting([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); });
  if (result == nullptr) throw nanobind::python_error();
  return nanobind::steal(result);
}

}  // namespace swarmfit::python
