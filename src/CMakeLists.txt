# One library for each layer. Each links only to those below it.
function(swarmfit_layer name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

swarmfit_layer(swarmfit_core swarmfit/core swarmfit_common)
swarmfit_layer(swarmfit_reference swarmfit/reference swarmfit_core Eigen3::Eigen)
add_subdirectory(swarmfit/simd)
swarmfit_layer(swarmfit_solve swarmfit/solve swarmfit_reference swarmfit_simd swarmfit_gpu)
swarmfit_layer(swarmfit_pose swarmfit/pose swarmfit_solve)
add_subdirectory(swarmfit/io)

find_package(CLI11 REQUIRED)
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(swarmfit ${cli_sources})
target_link_libraries(swarmfit PRIVATE swarmfit_io swarmfit_pose CLI11::CLI11)
target_compile_definitions(swarmfit PRIVATE SWARMFIT_VERSION="${PROJECT_VERSION}")
set_target_properties(swarmfit PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
swarmfit_embed(swarmfit configs/pose.yaml configs/minimize.yaml)

add_executable(make_examples "${PROJECT_SOURCE_DIR}/data/make_examples.cpp")
target_link_libraries(make_examples PRIVATE swarmfit_io swarmfit_pose)
