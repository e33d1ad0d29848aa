// Landmarks in dlib's XML: <images> holds an <image> for each file, with a <box> for each face.
#include <algorithm>
#include <map>
#include <pugixml.hpp>

#include "apps/pose/readers/landmark_formats.hpp"
#include "formats/cells.hpp"
#include "formats/input_file.hpp"

namespace swarmfit::pose::readers {
namespace {

std::optional<double> number_in(pugi::xml_node node, const char* attribute) {
  return formats::cell_number(trim(node.attribute(attribute).value()), '.');
}

using Parts = std::map<std::size_t, std::array<double, 2>>;

// Returns why the box cannot be read, or nothing.
std::string read_parts(pugi::xml_node box, Parts& parts) {
  for (const pugi::xml_node part : box.children("part")) {
    const std::string_view name = trim(part.attribute("name").value());
    const std::size_t point = parse_integer<std::size_t>(name).value_or(kMostPoints);
    if (point >= kMostPoints) {
      return fmt::format("a part is named '{}'; expected its number, from 0 to {}", excerpt(name),
                         kMostPoints - 1);
    }
    const auto x = number_in(part, "x");
    const auto y = number_in(part, "y");
    if (!x || !y) {
      return fmt::format("part {}: {}", point,
                         formats::why_no_number(part.attribute(x ? "y" : "x").value(), '.'));
    }
    if (!parts.emplace(point, std::array{*x, *y}).second)
      return fmt::format("part {} appears twice", point);
  }
  return {};
}

pugi::xml_document read_xml(const fs::path& file) {
  const std::string text = formats::read_whole_text(file, kMostLandmarkMebibytes);
  pugi::xml_document document;
  // dlib declares ISO-8859-1 whatever the bytes of a file name are, so they pass unchanged.
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (result) return document;
  const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, result.offset), '\n');
  refuse(fmt::format("{}:{}", file.string(), line), "not valid XML: {}", result.description());
}

}  // namespace

std::vector<ParsedFace> parse_dlib(const fs::path& file) {
  const std::string name = file.string();
  const pugi::xml_document document = read_xml(file);
  const pugi::xpath_node_set boxes = document.select_nodes("/dataset/images/image/box");
  if (boxes.empty()) refuse(name, "no faces found; expected dlib's <dataset><images><image><box>");

  std::vector<ParsedFace> parsed(boxes.size());
  std::vector<Parts> parts(boxes.size());
  std::size_t points = 0;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const pugi::xml_node image = boxes[i].parent();
    parsed[i].image = image.attribute("file").value();
    parsed[i].image_size = {number_in(image, "width").value_or(formats::kMissing),
                            number_in(image, "height").value_or(formats::kMissing)};
    parsed[i].fault = read_parts(boxes[i].node(), parts[i]);
    if (!parsed[i].fault.empty()) parts[i].clear();
    if (!parts[i].empty()) points = std::max(points, parts[i].rbegin()->first + 1);
  }
  // Padding takes memory, so the limits come first.
  check_face_counts(name, parsed, points);
  for (std::size_t i = 0; i < parsed.size(); ++i) {
    parsed[i].coordinates.assign(2 * points, formats::kMissing);
    for (const auto& [point, xy] : parts[i])
      std::ranges::copy(xy, &parsed[i].coordinates[2 * point]);
  }
  return parsed;
}

}  // namespace swarmfit::pose::readers
