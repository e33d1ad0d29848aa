#include "job/open_job.hpp"

#include "apps/pose/readers/camera_file.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "apps/minimize/formula_solver.hpp"
#include "apps/minimize/function_solver.hpp"
#include "apps/minimize/outside_solver.hpp"
#include "apps/pose/face_list.hpp"
#include "apps/pose/scene.hpp"

namespace swarmfit {

void complete_pose_job(PoseJob& job, const Warn& warn) {
  if (job.camera_file) job.options.camera.calibration = read_calibration(*job.camera_file);
  if (!job.model || !is_mesh(*job.model)) return;
  ModelOptions& options = job.model_options;
  if (!options.units) {
    warn(job.model->string() + ": assuming millimetres; pose.model.units takes mm, cm, m or in");
  }
  options.units = options.units.value_or(Units::mm);
  options.axes = options.axes.value_or(Axes::y_up);
}

Model open_model(const PoseJob& job) {
  return job.model ? load_model(*job.model, job.model_options) : built_in_face();
}

std::unique_ptr<LandmarkSource> open_source(const PoseJob& job, const Warn& warn) {
  if (job.array)
    return open_landmarks(job.landmarks.value().string(), *job.array, warn, job.format);
  if (job.landmarks) return open_landmarks(*job.landmarks, warn, job.format);
  const Model face = built_in_face();
  return std::make_unique<FaceList>("example", static_cast<int>(face.points.size()),
                                    generate_scene(face, kExampleScene).faces);
}

std::unique_ptr<CurveSource> open_source(const FitJob& job, const Warn& warn) {
  return open_curves(job.data, column_hints(job.options), warn);
}

std::unique_ptr<Solver> open_job(Job& job, const Warn& warn, const Listeners& listeners) {
  std::unique_ptr<Solver> solver;
  if (auto* pose = std::get_if<PoseJob>(&job.problem)) {
    const Model model = open_model(*pose);
    complete_pose_job(*pose, warn);
    solver = make_pose_solver(open_source(*pose, warn), model, pose->options, job.settings,
                              listeners.faces);
  } else if (auto* fit = std::get_if<FitJob>(&job.problem)) {
    solver =
        make_fit_solver(*open_source(*fit, warn), fit->options, job.settings, listeners.curves);
  } else if (const auto* formula = std::get_if<FormulaProblem>(&job.problem)) {
    solver = make_formula_solver(*formula, job.settings);
  } else if (const auto* outside = std::get_if<BlackBox>(&job.problem)) {
    solver = make_outside_solver(*outside, job.settings);
  } else {
    const auto& function = std::get<FunctionJob>(job.problem);
    solver = make_function_solver(function.function, function.dimensions, function.maximize,
                                  job.settings);
  }
  job.settings = solver->settings();
  return solver;
}

}  // namespace swarmfit
