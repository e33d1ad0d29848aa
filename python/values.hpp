// Between Python's values and those of the C++ interface.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <utility>

#include "python/gpu_arrays.hpp"
#include "swarmfit/swarmfit.hpp"

namespace swarmfit::python {

namespace nb = nanobind;

using Numbers = nb::ndarray<nb::numpy, double>;
using Costs = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline Numbers array_of(std::vector<double> numbers, std::span<const std::size_t> shape) {
  auto* owned = new std::vector<double>(std::move(numbers));
  const nb::capsule owner(
      owned, [](void* memory) noexcept { delete static_cast<std::vector<double>*>(memory); });
  return {owned->data(), shape.size(), shape.data(), owner};
}

// Makes a copy, since a user's function may keep or change the array.
inline Numbers copy_of(std::span<const double> numbers, std::initializer_list<std::size_t> shape) {
  return array_of({numbers.begin(), numbers.end()}, {shape.begin(), shape.size()});
}

inline Numbers copy_of(std::span<const double> numbers) {
  return copy_of(numbers, {numbers.size()});
}

// Messages quote users' files, which may be in any encoding.
inline nb::object text_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.begin(), std::ssize(text), "replace"));
}

inline nb::list texts_of(const std::vector<std::string>& texts, std::size_t first = 0,
                         std::size_t step = 1) {
  nb::list list;
  for (std::size_t i = first; i < texts.size(); i += step) list.append(text_of(texts[i]));
  return list;
}

// Each value is a text, a list of them, or an array in C order.
inline std::vector<Setting> settings_of(const nb::dict& keys) {
  std::vector<Setting> settings;
  for (const auto& [name, value] : keys) {
    auto key = nb::cast<std::string>(name);
    if (nb::isinstance<nb::str>(value)) {
      settings.emplace_back(std::move(key), nb::cast<std::string>(value));
    } else if (nb::isinstance<nb::list>(value)) {
      settings.emplace_back(std::move(key), nb::cast<std::vector<std::string>>(value));
    } else if (nb::isinstance<GpuArray>(value)) {
      settings.emplace_back(std::move(key), nb::cast<const GpuArray&>(value).view());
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

inline std::filesystem::path path_of(nb::handle given, const std::string& name) {
  std::filesystem::path path;
  if (!nb::try_cast(given, path)) throw InputError(name + ": expected the name of a file");
  return path;
}

inline std::vector<Bounds> bounds_of(nb::handle given, nb::handle x0, nb::handle integers) {
  std::vector<std::array<double, 2>> pairs;
  if (!nb::try_cast(given, pairs) || pairs.empty()) {
    throw InputError("bounds: expected (min, max) for each dimension, as in [(-5, 5)] * 10");
  }
  std::vector<double> start;
  if (!x0.is_none() && (!nb::try_cast(x0, start) || start.size() != pairs.size())) {
    throw InputError("x0: expected " + std::to_string(pairs.size()) + " numbers, as in the bounds");
  }
  std::vector<Bounds> bounds(pairs.size());
  for (std::size_t d = 0; d < bounds.size(); ++d) {
    bounds[d] = {pairs[d][0], pairs[d][1]};
    if (!start.empty()) bounds[d].start = start[d];
    bounds[d].integer = !integers.is_none() && nb::cast<bool>(integers[d]);
  }
  return bounds;
}

}  // namespace swarmfit::python
