find_package(nlohmann_json 3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(pugixml REQUIRED)
find_package(yaml-cpp 0.7 REQUIRED)

add_library(swarmfit_io STATIC
  camera_file.cpp
  cells.cpp
  chart.cpp
  curve_arrays.cpp
  curve_file.cpp
  curve_groups.cpp
  curve_table.cpp
  html.cpp
  input_file.cpp
  job.cpp
  job_fields.cpp
  job_formula.cpp
  job_parameters.cpp
  job_pose.cpp
  job_settings.cpp
  job_tree.cpp
  json_tree.cpp
  landmark_coco.cpp
  landmark_collector.cpp
  landmark_columns.cpp
  landmark_dlib.cpp
  landmark_file.cpp
  landmark_folder.cpp
  landmark_mediapipe.cpp
  landmark_npy.cpp
  landmark_openpose.cpp
  landmark_paths.cpp
  landmark_pts.cpp
  landmark_table.cpp
  mesh_file.cpp
  model_file.cpp
  model_source.cpp
  npy_file.cpp
  npy_type.cpp
  output_file.cpp
  result_csv.cpp
  result_json.cpp
  result_summary.cpp
  result_writer.cpp
  row_reader.cpp
  table.cpp)
target_link_libraries(swarmfit_io
  PUBLIC swarmfit_formula
  PRIVATE nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX pugixml::pugixml ${YAML_CPP_LIBRARIES})
swarmfit_embed(swarmfit_io data/decays.csv data/face.csv)
if(SWARMFIT_UNITY)
  # camera_file.cpp makes a Lens, and in a batch it is linked whether it is used or not.
  target_link_libraries(swarmfit_io PRIVATE swarmfit_pose)
endif()
