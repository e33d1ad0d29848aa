find_package(GTest REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
include(GoogleTest)

add_executable(io_tests
  curves_test.cpp
  formula_job_test.cpp
  job_test.cpp
  landmark_formats_test.cpp
  landmarks_test.cpp
  model_test.cpp
  output_file_test.cpp
  results_test.cpp
  table_test.cpp)
target_link_libraries(io_tests PRIVATE swarmfit_io GTest::gmock_main nlohmann_json::nlohmann_json)
gtest_discover_tests(io_tests)
