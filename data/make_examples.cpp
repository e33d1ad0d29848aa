// Writes the example landmarks from the scene generator:  make_examples DATA_FOLDER OUTPUT_FOLDER
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <exception>
#include <filesystem>

#include "apps/pose/readers/model_file.hpp"
#include "apps/pose/scene.hpp"
#include "formats/output_file.hpp"

namespace {

using namespace swarmfit;  // NOLINT(google-build-using-namespace)

void write_scene(const pose::Model& model, const pose::SceneOptions& options,
                 const std::filesystem::path& file) {
  const pose::Faces faces = pose::generate_scene(model, options).faces;
  std::string text = "id";
  for (std::size_t i = 0; i < model.points.size(); ++i) text += fmt::format(",x{0},y{0}", i);
  const double* next = faces.coordinates.data();
  for (const std::string& id : faces.ids) {
    text += fmt::format("\n{},{:.2f}", id, fmt::join(next, next + 2 * model.points.size(), ","));
    next += 2 * model.points.size();
  }
  formats::OutputFile output(file, {});
  output.write(text + "\n");
  output.commit();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: make_examples DATA_FOLDER OUTPUT_FOLDER\n", stderr);
    return 2;
  }
  const std::filesystem::path data = argv[1];
  const std::filesystem::path output = argv[2];
  write_scene(pose::readers::built_in_face(), pose::kExampleScene, output / "faces.csv");
  write_scene(pose::readers::read_model(data / "classic_face.csv"),
              {.width = 2 * 172.766,
               .height = 2 * 306.3046,
               .most = {40, 25, 20},
               .depth = {1000, 1000},
               .field = 0.5,
               .shape = 1,
               .noise_px = 0.5},
              output / "classic_landmarks.csv");
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
