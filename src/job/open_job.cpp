#include "job/open_job.hpp"

#include "apps/minimize/formula_solver.hpp"
#include "apps/minimize/function_solver.hpp"
#include "apps/minimize/outside_solver.hpp"
#include "apps/pose/face_list.hpp"
#include "apps/pose/readers/camera_file.hpp"
#include "apps/pose/readers/model_file.hpp"
#include "apps/pose/scene.hpp"

namespace swarmfit::job {

void complete_pose_job(PoseJob& job, const formats::Warn& warn) {
  if (job.camera_file)
    job.options.camera.calibration = pose::readers::read_calibration(*job.camera_file);
  if (!job.model || !pose::readers::is_mesh(*job.model)) return;
  pose::readers::ModelOptions& options = job.model_options;
  if (!options.units) {
    warn(job.model->string() + ": assuming millimetres; pose.model.units takes mm, cm, m or in");
  }
  options.units = options.units.value_or(pose::readers::Units::mm);
  options.axes = options.axes.value_or(pose::readers::Axes::y_up);
}

pose::Model open_model(const PoseJob& job) {
  return job.model ? pose::readers::load_model(*job.model, job.model_options)
                   : pose::readers::built_in_face();
}

std::unique_ptr<pose::LandmarkSource> open_source(const PoseJob& job, const formats::Warn& warn) {
  if (job.array)
    return pose::readers::open_landmarks(job.landmarks.value().string(), *job.array, warn,
                                         job.format);
  if (job.landmarks) return pose::readers::open_landmarks(*job.landmarks, warn, job.format);
  const pose::Model face = pose::readers::built_in_face();
  return std::make_unique<pose::FaceList>("example", static_cast<int>(face.points.size()),
                                          pose::generate_scene(face, pose::kExampleScene).faces);
}

std::unique_ptr<fit::CurveSource> open_source(const FitJob& job, const formats::Warn& warn) {
  return fit::readers::open_curves(job.data, fit::column_hints(job.options), warn);
}

std::unique_ptr<search::Solver> open_job(Job& job, const formats::Warn& warn,
                                         const Listeners& listeners) {
  std::unique_ptr<search::Solver> solver;
  if (auto* pose = std::get_if<PoseJob>(&job.problem)) {
    const pose::Model model = open_model(*pose);
    complete_pose_job(*pose, warn);
    solver = pose::make_pose_solver(open_source(*pose, warn), model, pose->options, job.settings,
                                    listeners.faces);
  } else if (auto* fit = std::get_if<FitJob>(&job.problem)) {
    solver = fit::make_fit_solver(*open_source(*fit, warn), fit->options, job.settings,
                                  listeners.curves);
  } else if (const auto* formula = std::get_if<formula::FormulaProblem>(&job.problem)) {
    solver = minimization::make_formula_solver(*formula, job.settings);
  } else if (const auto* outside = std::get_if<BlackBox>(&job.problem)) {
    solver = minimization::make_outside_solver(*outside, job.settings);
  } else {
    const auto& function = std::get<FunctionJob>(job.problem);
    solver = minimization::make_function_solver(function.function, function.dimensions,
                                                function.maximize, job.settings);
  }
  job.settings = solver->settings();
  return solver;
}

}  // namespace swarmfit::job
