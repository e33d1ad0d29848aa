// Recognises columns of landmarks by their headings, or by position if there is no header.
#include "apps/pose/readers/landmark_columns.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <numeric>

#include "apps/refuse.hpp"
#include "base/text.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::string_view kExpected = "expected a face to a row, as id,x0,y0,x1,y1,...";
constexpr std::array<std::string_view, 5> kCelebaPoints{"lefteye", "righteye", "nose", "leftmouth",
                                                        "rightmouth"};
constexpr std::size_t kWflwCoordinates = 196;
constexpr std::size_t kWflwBoxAndAttributes = 10;

struct Coordinate {
  std::size_t point = 0;
  char axis = 'x';
  auto operator<=>(const Coordinate&) const = default;
};

// x0, X_0, x[0], y 12 and the like, with or without a unit: x0 (px). Also CelebA's nose_x.
std::optional<Coordinate> coordinate_named(std::string_view heading) {
  std::string name = lowercase(heading);
  std::erase_if(name,
                [](char c) { return std::string_view("_ .-[]()").find(c) != std::string::npos; });
  if (name.ends_with('x') || name.ends_with('y')) {
    const auto* const point = std::ranges::find(kCelebaPoints, name.substr(0, name.size() - 1));
    const std::size_t number = point - kCelebaPoints.begin();
    if (number < kCelebaPoints.size()) return Coordinate{number, name.back()};
  }
  if (!name.starts_with('x') && !name.starts_with('y')) return std::nullopt;
  const std::string_view number =
      std::string_view(name).substr(1, name.size() - (name.ends_with("px") ? 3 : 1));
  const auto point = parse_integer<std::size_t>(number);
  return point ? std::optional(Coordinate{*point, name[0]}) : std::nullopt;
}

bool holds_words(const formats::TextTable& table, std::size_t column) {
  formats::Cells cells;
  const auto words = std::ranges::count_if(table.preview(), [&](const formats::Row& row) {
    return table.split(row, cells) && !table.number(cells[column]);
  });
  return 2 * words > std::ssize(table.preview());
}

std::optional<std::size_t> first_column(const formats::TextTable& table,
                                        std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto column = table.column(name)) return column;
  }
  return std::nullopt;
}

std::vector<std::size_t> image_size_columns(const formats::TextTable& table) {
  auto width = first_column(table, {"image_width", "img_width"});
  auto height = first_column(table, {"image_height", "img_height"});
  // If the table has a box's corner, a plain `width` and `height` are the box's and not the
  // image's.
  if (!width && !first_column(table, {"left", "top", "x", "y"})) {
    width = table.column("width");
    height = table.column("height");
  }
  if (!width || !height) return {};
  return {*width, *height};
}

std::optional<std::size_t> id_column(const formats::TextTable& table) {
  const auto named = first_column(
      table, {"id", "name", "image", "image_id", "file", "filename", "path", "frame", "face"});
  if (named) return named;
  const std::string& first = table.header().front();
  if (first.empty() || (!coordinate_named(first) && holds_words(table, 0))) return 0;
  return std::nullopt;
}

LandmarkColumns columns_from_header(const formats::TextTable& table) {
  const std::vector<std::string>& header = table.header();
  const std::string place = table.place(table.header_line());
  // If the table has numbered points, a column such as nose_x is some other measurement.
  const auto is_numbered = [](const std::string& name) {
    return coordinate_named(name) && std::ranges::any_of(name, is_digit);
  };
  const bool numbered = std::ranges::any_of(header, is_numbered);
  std::map<Coordinate, std::size_t> columns;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const auto coordinate = coordinate_named(header[column]);
    if (!coordinate || is_numbered(header[column]) != numbered) continue;
    const auto [earlier, is_new] = columns.emplace(*coordinate, column);
    if (is_new) continue;
    if (header[column][0] == header[earlier->second][0]) {
      refuse(place, "column {} appears twice", excerpt(header[column]));
    }
    // OpenFace writes both: x_0 is in the image, and X_0 is in space.
    if (header[column][0] == coordinate->axis) earlier->second = column;
  }

  LandmarkColumns found;
  found.id = id_column(table);
  found.frame = table.column("frame");
  found.time = table.column("time");
  found.person = first_column(table, {"person", "person_id", "face_id", "track_id"});
  found.image_size = image_size_columns(table);
  const std::size_t first = std::min<std::size_t>(columns.begin()->first.point, 1);
  for (std::size_t point = first; point <= columns.rbegin()->first.point; ++point) {
    for (const char axis : {'x', 'y'}) {
      const auto column = columns.find({.point = point, .axis = axis});
      if (column == columns.end()) refuse(place, "column {}{} is missing", axis, point);
      found.coordinates.push_back(column->second);
    }
  }
  return found;
}

LandmarkColumns columns_by_position(const formats::TextTable& table) {
  const std::size_t width = table.width();
  if (width < 4) refuse(table.name(), "no faces found; {}", kExpected);
  if (table.header_line() != 0) {
    refuse(table.place(table.header_line()), "the header names no landmarks; {}", kExpected);
  }

  LandmarkColumns found;
  found.coordinates.resize(width - (width % 2));
  const bool words_last = holds_words(table, width - 1);
  const bool words_first = holds_words(table, 0);
  if (width % 2 == 1 ? words_first && words_last : words_first || words_last) {
    refuse(table.name(), "without a header it is unclear what the {} columns are; {}", width,
           kExpected);
  }
  if (width % 2 == 1) found.id = words_last ? width - 1 : 0;
  std::iota(found.coordinates.begin(), found.coordinates.end(), found.id == 0U ? 1 : 0);
  return found;
}

// The image's name comes last, with or without a box and six attributes before it.
bool is_wflw(const formats::TextTable& table) {
  const std::size_t width = table.width();
  return table.header().empty() &&
         (width == kWflwCoordinates + 1 || width == kWflwCoordinates + kWflwBoxAndAttributes + 1) &&
         holds_words(table, width - 1);
}

}  // namespace

bool names_landmarks(const std::vector<std::string>& names) {
  const auto coordinates = std::ranges::count_if(
      names, [](const std::string& name) { return coordinate_named(name).has_value(); });
  return coordinates >= 4;
}

LandmarkColumns find_landmark_columns(const formats::TextTable& table, LandmarkFormat format) {
  const std::string& name = table.name();
  const bool automatic = format == LandmarkFormat::automatic;
  if (format == LandmarkFormat::wflw || (automatic && is_wflw(table))) {
    if (!is_wflw(table)) {
      refuse(name, "expected WFLW's rows: 196 or 206 numbers, then the image's name");
    }
    LandmarkColumns found;
    found.coordinates.resize(kWflwCoordinates);
    std::iota(found.coordinates.begin(), found.coordinates.end(), 0);
    found.id = table.width() - 1;
    found.ids_repeat = true;
    return found;
  }

  LandmarkColumns found =
      table.header().empty() ? columns_by_position(table) : columns_from_header(table);
  if (format == LandmarkFormat::openface || (automatic && table.column("confidence"))) {
    found.success = table.column("success");
    if (found.success && !found.time) found.time = table.column("timestamp");
  }
  if (format == LandmarkFormat::celeba && found.coordinates.size() != 2 * kCelebaPoints.size()) {
    refuse(name, "expected CelebA's five points in a row");
  }
  return found;
}

}  // namespace swarmfit::pose::readers
