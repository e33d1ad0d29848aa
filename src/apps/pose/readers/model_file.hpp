// Reads a 3D model from a table or a mesh, and holds the built-in face. All throw InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <variant>
#include <vector>

#include "apps/pose/model.hpp"

namespace swarmfit::pose::readers {

inline constexpr std::size_t kFewestModelPoints = 4;

enum class Units : std::uint8_t { mm, cm, m, inch };

// Which way is up in a model that faces the camera. In all three, x points to the image's right.
enum class Axes : std::uint8_t {
  y_down,  // and z away from the camera: ours, and OpenCV's
  y_up,    // and z toward the camera: the custom of OBJ files
  z_up     // and y away from the camera: Blender, CAD
};

// The model's points that are landmarks, counted from 0, or a file that lists them.
using LandmarkList = std::variant<std::vector<int>, std::filesystem::path>;

// How to interpret a model file.
struct ModelOptions {
  std::optional<LandmarkList> landmarks;  // empty: every point
  std::optional<Units> units;             // empty: millimetres
  std::optional<Axes> axes;               // empty: the format's custom

  [[nodiscard]] bool any() const { return landmarks || units || axes; }
};

// A table or a mesh, brought to our frame and to millimetres.
Model load_model(const std::filesystem::path& file, const ModelOptions& options);
// The same for points in memory, which messages call `name`.
Model load_model(std::vector<Point3> points, const std::string& name, const ModelOptions& options);
Model built_in_face();

// A table of `point,x,y,z,MODE_x,MODE_y,MODE_z,...` with an optional `weight`.
Model read_model(const std::filesystem::path& file);

bool is_mesh(const std::filesystem::path& file);
// Every vertex of a Wavefront OBJ mesh, in the file's own order, units and axes.
std::vector<Point3> read_vertices(const std::filesystem::path& file);
// Whole numbers, with spaces, commas, brackets or line ends between them. `#` starts a comment.
std::vector<int> read_vertex_list(const std::filesystem::path& file);

}  // namespace swarmfit::pose::readers
