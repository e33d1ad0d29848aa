// The keys of a job's `pose` section.
#include "apps/pose/job.hpp"
#include "formats/input_file.hpp"

namespace swarmfit::pose {
namespace {

using job::Field;
using job::Format;
using job::Node;

using readers::Axes;
using readers::LandmarkFormat;
using readers::Units;

constexpr auto kPoseLosses = std::to_array<job::Word<Loss>>(
    {{"cauchy", Loss::cauchy}, {"huber", Loss::huber}, {"squares", Loss::squares}});
constexpr auto kSearches = std::to_array<job::Word<PoseSearch>>(
    {{"auto", PoseSearch::automatic}, {"all", PoseSearch::all}});
constexpr auto kConventions =
    std::to_array<job::Word<AngleConvention>>({{"swarmfit", AngleConvention::swarmfit},
                                               {"aflw", AngleConvention::aflw},
                                               {"openface", AngleConvention::openface}});
constexpr auto kUnits = std::to_array<job::Word<Units>>(
    {{"mm", Units::mm}, {"cm", Units::cm}, {"m", Units::m}, {"in", Units::inch}});
constexpr auto kAxes = std::to_array<job::Word<Axes>>(
    {{"y_down", Axes::y_down}, {"y_up", Axes::y_up}, {"z_up", Axes::z_up}});
constexpr auto kFormats =
    std::to_array<job::Word<LandmarkFormat>>({{"auto", LandmarkFormat::automatic},
                                              {"csv", LandmarkFormat::csv},
                                              {"npy", LandmarkFormat::npy},
                                              {"pts", LandmarkFormat::pts},
                                              {"dlib", LandmarkFormat::dlib},
                                              {"dlib5", LandmarkFormat::dlib5},
                                              {"openface", LandmarkFormat::openface},
                                              {"celeba", LandmarkFormat::celeba},
                                              {"wflw", LandmarkFormat::wflw},
                                              {"coco", LandmarkFormat::coco},
                                              {"openpose", LandmarkFormat::openpose},
                                              {"mediapipe", LandmarkFormat::mediapipe}});

readers::LandmarkList read_landmark_list(const Node& node) {
  if (node.kind != Node::Kind::list) return job::file_name().read(node);
  return job::one_or_more(job::count(0)).read(node);
}

Node print_landmark_list(const readers::LandmarkList& list) {
  if (const auto* file = std::get_if<std::filesystem::path>(&list))
    return job::file_name().print(*file);
  Node node = job::make_node(Node::Kind::list);
  for (const int point : std::get<std::vector<int>>(list)) {
    node.children.push_back(job::count(0).print(point));
  }
  return node;
}

Field model_field(PoseJob& pose) {
  readers::ModelOptions& options = pose.model_options;
  const Format<readers::LandmarkList> list{.read = read_landmark_list,
                                           .print = print_landmark_list};
  const std::vector<Field> fields{field("file", pose.model, or_empty("face", job::file_name())),
                                  field("points", pose.model_points, job::one_array()),
                                  field("landmarks", options.landmarks, or_empty("all", list)),
                                  field("units", options.units, if_given(job::choice(kUnits))),
                                  field("axes", options.axes, if_given(job::choice(kAxes)))};

  const auto read = [&pose, fields](const Node& node) {
    if (node.kind == Node::Kind::map) {
      job::read_fields(node, fields);
      if ((node.find("file") == nullptr) == (node.find("points") == nullptr)) {
        node.refuse("give either a file or points");
      }
    } else {
      // The library gives an array the name of its key.
      fields[node.kind == Node::Kind::list || node.text == node.path ? 1 : 0].read(node);
    }
    if (!pose.model && pose.model_points.entries.empty() && pose.model_options.any()) {
      node.refuse("landmarks, units and axes describe a model file, not the built-in face");
    }
  };
  const auto print = [&pose, &options, fields] {
    if (!pose.model_points.entries.empty())
      return job::print_fields({fields.begin() + 1, fields.end()});
    return options.any() ? job::print_fields(fields) : fields.front().print();
  };
  return {.key = "model", .read = read, .print = print, .fields = fields};
}

Format<std::filesystem::path> file_or_standard_input() {
  const auto read = [](const Node& node) {
    return node.text == formats::kStandardInput ? std::filesystem::path(node.text)
                                                : job::file_name().read(node);
  };
  const auto print = [](const std::filesystem::path& file) {
    return file == formats::kStandardInput ? job::make_node(Node::Kind::text, file)
                                           : job::file_name().print(file);
  };
  return {read, print};
}

Format<Range> positive_range(std::string_view cause) {
  return such_that(job::range(), [](Range bounds) { return bounds.lower > 0; }, cause);
}

Field camera_section(PoseJob& pose) {
  Camera& camera = pose.options.camera;
  const auto focal = such_that(
      positive_range("a focal length must be above 0"),
      [](Range bounds) { return bounds.upper >= kShortestFocalPx; },
      "this looks like millimetres; in pixels it is focal length * image width / sensor width");
  auto field_of_view = if_given(such_that(
      job::positive(), [](double degrees) { return degrees < 180; },
      "expected an angle below 180"));
  // Opening the job derives the focal length from this, and a job may not state both.
  field_of_view.print = [&camera, print = field_of_view.print](std::optional<double> degrees) {
    return camera.focal_px ? Node{} : print(degrees);
  };
  const auto side = named("auto", 0.0, job::positive());
  return job::section("camera",
                      {field("file", pose.camera_file, if_given(job::file_name())),
                       field("matrix", pose.camera_matrix, job::one_array()),
                       field("distortion", pose.distortion, job::one_array()),
                       field("fisheye", pose.is_fisheye, if_given(job::boolean())),
                       field("width", camera.width, side), field("height", camera.height, side),
                       field("focal_px", camera.focal_px, or_auto(focal)),
                       field("hfov_deg", camera.hfov_deg, field_of_view),
                       field("cx", camera.cx, or_auto(job::number())),
                       field("cy", camera.cy, or_auto(job::number()))});
}

Field bounds_section(PoseOptions& options) {
  std::vector<Field> fields;
  for (std::size_t i = 0; i < kPoseBoundNames.size(); ++i) {
    const auto format = kPoseBoundNames[i] == "tz_mm"
                            ? positive_range("must be above 0, in front of the camera")
                            : job::range();
    fields.push_back(field(kPoseBoundNames[i], options.bounds[i], if_given(format)));
  }
  return job::section("bounds", std::move(fields));
}

}  // namespace

std::vector<Field> PoseJob::keys() {
  const auto shape = or_word("all", std::optional<int>(), or_auto(job::count(0)));
  return {required(field("landmarks", landmarks, or_empty("example", file_or_standard_input()))),
          field("format", format, job::choice(kFormats)),
          field("confidence", confidence, if_given(job::file_name())),
          model_field(*this),
          camera_section(*this),
          field("search", options.search, job::choice(kSearches)),
          field("shape", options.shape, shape),
          field("noise_px", options.noise_px, or_auto(job::positive())),
          field("shape_prior", options.shape_prior, job::boolean()),
          field("loss", options.loss, job::choice(kPoseLosses)),
          field("normalized", options.normalized, job::boolean()),
          field("mirrored", options.mirrored, job::boolean()),
          field("track", options.track, job::boolean()),
          field("live", options.live, job::boolean()),
          field("fitted", options.fitted, job::boolean()),
          field("angles", options.angles, job::choice(kConventions)),
          bounds_section(options)};
}

void PoseJob::check_keys(const Node& section) {
  const Camera& camera = options.camera;
  if (camera.focal_px && camera.hfov_deg) {
    section.find("camera.hfov_deg")->refuse("give either focal_px or hfov_deg, not both");
  }
  const bool has_matrix = !camera_matrix.entries.empty();
  if (camera_file && has_matrix) section.find("camera")->refuse("give either a file or a matrix");
  if ((camera_file || has_matrix) &&
      (camera.focal_px || camera.hfov_deg || camera.cx || camera.cy)) {
    section.find(has_matrix ? "camera.matrix" : "camera.file")
        ->refuse("this sets focal_px, hfov_deg, cx and cy; leave them out");
  }
  if (!has_matrix && (!distortion.entries.empty() || is_fisheye)) {
    section.find("camera")->refuse("distortion and fisheye go with a matrix");
  }
  if ((camera.width == 0) != (camera.height == 0)) {
    section.find("camera")->refuse("give both width and height");
  }
}

}  // namespace swarmfit::pose
