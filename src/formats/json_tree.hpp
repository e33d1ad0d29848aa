// A JSON file as a plain tree. Lists of numbers, the bulk of a landmark file, are kept packed.
#pragma once

#include <filesystem>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace swarmfit::formats {

struct Json {
  std::string key;   // in the object that holds this value, in lower case
  std::string text;  // a string, or how a number or a boolean is written
  double number = std::numeric_limits<double>::quiet_NaN();  // also 0 for false and 1 for true
  std::vector<double> numbers;                               // those of a list, with NaN for null
  std::vector<Json> children;  // an object's members, or what else a list holds
  bool is_list = false;

  [[nodiscard]] const Json* find(std::string_view name) const;
  // An empty value if there is no such member.
  [[nodiscard]] const Json& operator[](std::string_view name) const;
};

// Python writes NaN and Infinity, which JSON does not have.
std::string with_null_for_no_number(std::string_view text);

// Throws InputError.
Json read_json(const std::filesystem::path& file, std::size_t most_mebibytes);

}  // namespace swarmfit::formats
