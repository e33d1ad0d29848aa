// Picks a model's landmarks, and converts its units and axes.
#include <set>

#include "apps/pose/readers/model_file.hpp"
#include "apps/refuse.hpp"
#include "base/text.hpp"

namespace swarmfit::pose::readers {
namespace {

constexpr std::array<double, 4> kMillimetresPerUnit{1, 10, 1000, 25.4};

Model landmarks_of(const Model& model, const std::string& name, const LandmarkList& list) {
  const auto* file = std::get_if<std::filesystem::path>(&list);
  const std::string origin = file != nullptr ? file->string() : "pose.model.landmarks";
  const std::vector<int> points =
      file != nullptr ? read_vertex_list(*file) : std::get<std::vector<int>>(list);
  std::set<int> seen;
  for (const int point : points) {
    if (point >= std::ssize(model.points)) {
      refuse(origin, "names point {}, but those of {} count from 0 to {}", point, name,
             model.points.size() - 1);
    }
    if (!seen.insert(point).second) refuse(origin, "names point {} twice", point);
  }
  return model.select(points);
}

void convert(std::vector<Point3>& points, Units units, Axes axes) {
  const double scale = kMillimetresPerUnit.at(static_cast<std::size_t>(units));
  for (Point3& point : points) {
    const auto [x, y, z] = point;
    if (axes == Axes::y_up) point = {x, -y, -z};
    if (axes == Axes::z_up) point = {x, -z, y};
    for (double& coordinate : point) coordinate *= scale;
  }
}

}  // namespace

bool is_mesh(const std::filesystem::path& file) {
  return lowercase(file.extension().string()) == ".obj";
}

Model load_model(const std::filesystem::path& file, const ModelOptions& options) {
  Model model = is_mesh(file) ? Model{read_vertices(file), {}, {}} : read_model(file);
  if (options.landmarks) model = landmarks_of(model, file.string(), *options.landmarks);
  if (model.points.size() < kFewestModelPoints) {
    refuse(file.string(), "a model needs at least {} landmarks, but this has {}",
           kFewestModelPoints, model.points.size());
  }
  const Units units = options.units.value_or(Units::mm);
  const Axes axes = options.axes.value_or(is_mesh(file) ? Axes::y_up : Axes::y_down);
  convert(model.points, units, axes);
  for (Mode& mode : model.modes) convert(mode.displacement, units, axes);
  return model;
}

}  // namespace swarmfit::pose::readers
