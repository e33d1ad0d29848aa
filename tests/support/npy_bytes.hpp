#pragma once

#include <string>
#include <vector>

namespace swarmfit {

// A .npy file. `type` is a code such as <f4, or a list of fields.
template <class Number>
std::string npy(const std::string& type, const std::string& shape,
                const std::vector<Number>& values, const std::string& fortran_order = "False") {
  const std::string header = "{'descr': " + (type.starts_with('[') ? type : "'" + type + "'") +
                             ", 'fortran_order': " + fortran_order + ", 'shape': " + shape +
                             ", }\n";
  std::string bytes = std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0';
  return bytes.append(header).append(reinterpret_cast<const char*>(values.data()),
                                     values.size() * sizeof(Number));
}

}  // namespace swarmfit
