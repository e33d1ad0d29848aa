// The keys of a calibration file with their values, whether it is YAML, JSON or OpenCV's XML.
#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit::pose::readers {

// Its members throw InputError.
struct Entry {
  std::string key;
  std::string place;
  YAML::Node value;
  bool used = false;

  [[noreturn]] void refuse(std::string_view cause) const;
  [[nodiscard]] double number(const YAML::Node& node) const;
  // The value may be a list, a list of rows, or a matrix with its `data`.
  [[nodiscard]] std::vector<double> numbers() const;
  [[nodiscard]] bool truth() const;
};

using Entries = std::vector<Entry>;

// Throws InputError.
Entries read_entries(const std::filesystem::path& file);

}  // namespace swarmfit::pose::readers
