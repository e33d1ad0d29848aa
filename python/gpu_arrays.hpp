// Arrays in a GPU's memory, which come and go through DLPack.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>
#include <vector>

#include "swarmfit/swarmfit.hpp"

namespace swarmfit::python {

namespace nb = nanobind;

// Keeps a caller's array alive.
class GpuArray {
 public:
  // From the result of `__dlpack__`.
  explicit GpuArray(nb::handle capsule) : array_(nb::cast<nb::ndarray<nb::ro>>(capsule, false)) {}

  // Whether it is in C order, and of a type that NumPy has too.
  [[nodiscard]] bool is_plain() const {
    std::size_t step = 1;
    for (std::size_t axis = array_.ndim(); axis-- > 0; step *= array_.shape(axis)) {
      if (array_.shape(axis) > 1 && std::cmp_not_equal(array_.stride(axis), step)) return false;
    }
    return array_.ndim() > 0 && kind() != 0;
  }

  [[nodiscard]] ArrayView view() const {
    ArrayView view(array_.data(), {array_.shape_ptr(), array_.shape_ptr() + array_.ndim()},
                   std::string{'<', kind()} + std::to_string(array_.itemsize()));
    view.gpu = array_.device_id();
    return view;
  }

 private:
  [[nodiscard]] char kind() const {
    using enum nb::dlpack::dtype_code;
    switch (static_cast<nb::dlpack::dtype_code>(array_.dtype().code)) {
      case Int:
        return 'i';
      case UInt:
        return 'u';
      case Float:
        return 'f';
      case Bool:
        return 'b';
      default:
        return 0;
    }
  }

  nb::ndarray<nb::ro> array_;
};

// One of the columns of numbers. It keeps their memory alive.
inline nb::ndarray<nb::array_api, double> gpu_column(const Results& results, std::size_t place) {
  const auto& [numbers, pitch, gpu] = results.on_gpu;
  const nb::capsule owner(new std::shared_ptr<double>(numbers), [](void* share) noexcept {
    delete static_cast<std::shared_ptr<double>*>(share);
  });
  return {numbers.get() + place * pitch, {results.rows},          owner, {},
          nb::dtype<double>(),           nb::device::cuda::value, gpu};
}

}  // namespace swarmfit::python
