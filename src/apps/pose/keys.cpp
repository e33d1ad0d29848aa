// The keys below `pose`.
#include <vector>

#include "job/sections.hpp"

namespace swarmfit::job {
namespace {

pose::readers::LandmarkList read_landmark_list(const Node& node) {
  if (node.kind != Node::Kind::list) return file_name().read(node);
  std::vector<int> points;
  points.reserve(node.children.size());
  for (const Node& item : node.children) points.push_back(count(0).read(item));
  return points;
}

Node print_landmark_list(const pose::readers::LandmarkList& list) {
  if (const auto* file = std::get_if<std::filesystem::path>(&list)) return file_name().print(*file);
  Node node = make_node(Node::Kind::list);
  for (const int point : std::get<std::vector<int>>(list)) {
    node.children.push_back(count(0).print(point));
  }
  return node;
}

Field model_field(PoseJob& pose) {
  pose::readers::ModelOptions& options = pose.model_options;
  const Format<pose::readers::LandmarkList> list{.read = read_landmark_list,
                                                 .print = print_landmark_list};
  const std::vector<Field> fields{
      required(field("file", pose.model, or_empty("face", file_name()))),
      field("landmarks", options.landmarks, or_empty("all", list)),
      field("units", options.units, if_given(choice<pose::readers::Units>())),
      field("axes", options.axes, if_given(choice<pose::readers::Axes>()))};

  const auto read = [&pose, fields](const Node& node) {
    if (node.kind == Node::Kind::map) {
      read_fields(node, fields);
    } else {
      fields.front().read(node);
    }
    if (!pose.model && pose.model_options.any()) {
      node.refuse("landmarks, units and axes describe a model file, not the built-in face");
    }
  };
  const auto print = [&options, fields] {
    return options.any() ? print_fields(fields) : fields.front().print();
  };
  return {.key = "model", .read = read, .print = print, .fields = fields};
}

Format<pose::Range> positive_range(std::string_view cause) {
  return such_that(range(), [](pose::Range bounds) { return bounds.min > 0; }, cause);
}

Field camera_section(PoseJob& pose) {
  pose::Camera& camera = pose.options.camera;
  const auto focal = such_that(
      positive_range("a focal length must be above 0"),
      [](pose::Range bounds) { return bounds.max >= pose::kShortestFocalPx; },
      "this looks like millimetres; in pixels it is focal length * image width / sensor width");
  const auto field_of_view = such_that(
      positive(), [](double degrees) { return degrees < 180; }, "expected an angle below 180");
  const auto side = named("auto", 0.0, positive());
  return section(
      "camera",
      {field("file", pose.camera_file, if_given(file_name())), field("width", camera.width, side),
       field("height", camera.height, side), field("focal_px", camera.focal_px, or_auto(focal)),
       field("hfov_deg", camera.hfov_deg, if_given(field_of_view)),
       field("cx", camera.cx, or_auto(number())), field("cy", camera.cy, or_auto(number()))});
}

Field bounds_section(pose::PoseOptions& options) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < pose::kPoseBoundNames.size(); ++i) {
    const auto format = pose::kPoseBoundNames[i] == "tz_mm"
                            ? positive_range("must be above 0, in front of the camera")
                            : range();
    fields.push_back(field(pose::kPoseBoundNames[i], options.bounds[i], if_given(format)));
  }
  return section("bounds", std::move(fields));
}

}  // namespace

Field pose_section(PoseJob& pose) {
  pose::PoseOptions& options = pose.options;
  const auto shape = or_word("all", std::optional<int>(), or_auto(count(0)));
  return section(
      "pose",
      {required(field("landmarks", pose.landmarks, or_empty("example", file_name()))),
       field("format", pose.format, choice<pose::readers::LandmarkFormat>()), model_field(pose),
       camera_section(pose), field("search", options.search, choice<pose::PoseSearch>()),
       field("shape", options.shape, shape),
       field("noise_px", options.noise_px, or_auto(positive())),
       field("shape_prior", options.shape_prior, boolean()),
       field("loss", options.loss, choice<Loss>()),
       field("normalized", options.normalized, boolean()),
       field("mirrored", options.mirrored, boolean()), field("track", options.track, boolean()),
       field("angles", options.angles, choice<pose::AngleConvention>()), bounds_section(options)});
}

void check_pose(const PoseJob& pose, const Node& section) {
  const pose::Camera& camera = pose.options.camera;
  if (camera.focal_px && camera.hfov_deg) {
    section.find("camera.hfov_deg")->refuse("give either focal_px or hfov_deg, not both");
  }
  if (pose.camera_file && (camera.focal_px || camera.hfov_deg || camera.cx || camera.cy)) {
    section.find("camera.file")->refuse("this sets focal_px, hfov_deg, cx and cy; leave them out");
  }
  if ((camera.width == 0) != (camera.height == 0)) {
    section.find("camera")->refuse("give both width and height");
  }
}

}  // namespace swarmfit::job
