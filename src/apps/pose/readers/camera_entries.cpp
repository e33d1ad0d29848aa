#include "apps/pose/readers/camera_entries.hpp"

#include <algorithm>
#include <optional>
#include <pugixml.hpp>
#include <sstream>

#include "apps/refuse.hpp"
#include "base/text.hpp"
#include "formats/input_file.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::size_t kMostCalibrationMebibytes = 4;
constexpr std::size_t kMostNumbers = 64;

// One word is a value, and several are a list.
YAML::Node words_in(pugi::xml_node element) {
  std::istringstream text(element.child_value());
  std::vector<std::string> words;
  for (std::string word; words.size() <= kMostNumbers + 1 && text >> word;) {
    std::erase(word, '"');
    words.push_back(word);
  }
  return words.size() == 1 ? YAML::Node(words[0]) : YAML::Node(words);
}

Entries entries_of_xml(const std::string& text, const std::string& file) {
  std::ptrdiff_t counted = 0;
  std::ptrdiff_t line = 1;
  const auto place_at = [&](std::ptrdiff_t offset) {
    offset = std::clamp(offset, counted, std::ssize(text));
    line += std::count(text.begin() + counted, text.begin() + offset, '\n');
    counted = offset;
    return fmt::format("{}:{}", file, line);
  };
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) refuse(place_at(result.offset), "not valid XML: {}", result.description());
  Entries entries;
  for (const pugi::xml_node element : document.document_element().children()) {
    const pugi::xml_node data = element.child("data");
    entries.push_back({element.name(), place_at(element.offset_debug()),
                       words_in(data.empty() ? element : data)});
  }
  return entries;
}

Entries entries_of_yaml(std::string text, const std::string& file) {
  if (text.starts_with("%YAML:")) text.front() = '#';  // OpenCV's first line is not YAML
  // JSON escapes an emoji as two surrogates, which YAML forbids. No name that we read has one.
  for (std::size_t at = 0; (at = text.find("\\u", at)) != std::string::npos; at += 2) {
    if (text[at + 2] == 'd' || text[at + 2] == 'D') text[at + 2] = 'e';
  }
  try {
    const YAML::Node root = YAML::Load(text);
    Entries entries;
    for (const auto& entry : root.IsMap() ? root : YAML::Node()) {
      const YAML::Node& key = entry.first;
      entries.push_back(
          {key.Scalar(), fmt::format("{}:{}", file, key.Mark().line + 1), entry.second});
    }
    return entries;
  } catch (const YAML::Exception& error) {
    const bool has_tabs = text.find("\n\t") != std::string::npos;
    refuse(fmt::format("{}:{}", file, std::max(error.mark.line, 0) + 1),
           "this is not a calibration in YAML or JSON: {}{}", excerpt(error.msg),
           has_tabs ? " (indent with spaces, not tabs)" : "");
  }
}

}  // namespace

void Entry::refuse(std::string_view cause) const {
  apps::refuse(place, "{}: {}", excerpt(key), cause);
}

double Entry::number(const YAML::Node& node) const {
  const std::optional<double> parsed = parse_number(trim(node.Scalar()));
  if (!parsed) refuse(fmt::format("expected a number, not '{}'", excerpt(node.Scalar())));
  return *parsed;
}

std::vector<double> Entry::numbers() const {
  const YAML::Node list = value.IsMap() ? value["data"] : value;
  if (!list || !list.IsSequence()) refuse("expected a list of numbers, or a matrix with data");
  std::vector<double> all;
  for (const YAML::Node& item : list) {
    if (all.size() > kMostNumbers) refuse("this has far too many numbers");
    if (item.IsMap()) refuse("expected a list of numbers, or a matrix with data");
    if (!item.IsSequence()) all.push_back(number(item));
    for (const YAML::Node& cell : item) all.push_back(number(cell));
  }
  return all;
}

bool Entry::truth() const {
  bool truth = false;
  if (value.IsNull() || YAML::convert<bool>::decode(value, truth)) return truth;
  const std::optional<double> parsed = parse_number(value.Scalar());
  if (!parsed) refuse(fmt::format("expected true or false, not '{}'", excerpt(value.Scalar())));
  return *parsed != 0;
}

Entries read_entries(const std::filesystem::path& file) {
  const std::string text = formats::read_whole_text(file, kMostCalibrationMebibytes);
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  const bool is_xml = start != std::string::npos && text[start] == '<';
  return is_xml ? entries_of_xml(text, file.string()) : entries_of_yaml(text, file.string());
}

}  // namespace swarmfit::pose::readers
