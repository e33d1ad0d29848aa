#include "swarmfit/io/job_model.hpp"

#include <vector>

namespace swarmfit {
namespace {

LandmarkList read_landmark_list(const Node& node) {
  if (node.kind != Node::Kind::list) return file_name().read(node);
  std::vector<int> points;
  points.reserve(node.children.size());
  for (const Node& item : node.children) points.push_back(count(0).read(item));
  return points;
}

Node print_landmark_list(const LandmarkList& list) {
  if (const auto* file = std::get_if<std::filesystem::path>(&list)) return file_name().print(*file);
  Node node = make_node(Node::Kind::list);
  for (const int point : std::get<std::vector<int>>(list)) {
    node.children.push_back(count(0).print(point));
  }
  return node;
}

}  // namespace

Field model_field(PoseJob& pose) {
  ModelOptions& options = pose.model_options;
  const Format<LandmarkList> list{.read = read_landmark_list, .print = print_landmark_list};
  const std::vector<Field> fields{
      required(field("file", pose.model, or_empty("face", file_name()))),
      field("landmarks", options.landmarks, or_empty("all", list)),
      field("units", options.units, if_given(choice<Units>())),
      field("axes", options.axes, if_given(choice<Axes>()))};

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

}  // namespace swarmfit
