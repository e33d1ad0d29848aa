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

Model in_our_frame(Model model, const std::string& name, const ModelOptions& options, Axes custom) {
  if (options.landmarks) model = landmarks_of(model, name, *options.landmarks);
  if (model.points.size() < kFewestModelPoints) {
    refuse(name, "a model needs at least {} landmarks, but this has {}", kFewestModelPoints,
           model.points.size());
  }
  const Units units = options.units.value_or(Units::mm);
  const Axes axes = options.axes.value_or(custom);
  convert(model.points, units, axes);
  for (Mode& mode : model.modes) convert(mode.displacement, units, axes);
  return model;
}

}  // namespace

bool is_mesh(const std::filesystem::path& file) {
  return lowercase(file.extension().string()) == ".obj";
}

Model load_model(const std::filesystem::path& file, const ModelOptions& options) {
  if (is_mesh(file))
    return in_our_frame({read_vertices(file), {}, {}}, file.string(), options, Axes::y_up);
  return in_our_frame(read_model(file), file.string(), options, Axes::y_down);
}

Model load_model(std::vector<Point3> points, const std::string& name, const ModelOptions& options) {
  return in_our_frame({std::move(points), {}, {}}, name, options, Axes::y_down);
}

}  // namespace swarmfit::pose::readers
