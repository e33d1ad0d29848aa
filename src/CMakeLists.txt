# One library for each layer. Each links only to those below it.
function(swarmfit_layer name)
  file(GLOB sources CONFIGURE_DEPENDS "swarmfit/${name}/*.cpp")
  add_library(swarmfit_${name} STATIC ${sources})
  target_link_libraries(swarmfit_${name} PUBLIC ${ARGN})
endfunction()

swarmfit_layer(core swarmfit_common)
swarmfit_layer(formula swarmfit_core)
swarmfit_layer(reference swarmfit_formula Eigen3::Eigen)
add_subdirectory(swarmfit/simd)
swarmfit_layer(solve swarmfit_reference swarmfit_simd swarmfit_gpu)
swarmfit_layer(minimize swarmfit_solve)
swarmfit_layer(fit swarmfit_solve)
swarmfit_layer(pose swarmfit_solve)
swarmfit_layer(io swarmfit_fit swarmfit_pose nlohmann_json::nlohmann_json pugixml::pugixml
  ${YAML_CPP_LIBRARIES})
swarmfit_embed(swarmfit_io data/decays.csv data/face.csv)
swarmfit_layer(run swarmfit_io swarmfit_minimize)
swarmfit_layer(report swarmfit_io)
swarmfit_layer(bench swarmfit_minimize swarmfit_report)
# A machine's limits are the same in a debug build.
set_source_files_properties(bench/cpu_limits.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast")

file(GLOB api_sources CONFIGURE_DEPENDS swarmfit/api/*.cpp)
add_library(swarmfit_library SHARED ${api_sources})
add_library(swarmfit::swarmfit ALIAS swarmfit_library)
target_link_libraries(swarmfit_library PRIVATE swarmfit_run)
target_include_directories(swarmfit_library INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(swarmfit_library INTERFACE cxx_std_20)
target_compile_options(swarmfit_library INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20>")
# Our copy of the CUDA runtime must not stand in for the user's.
target_link_options(swarmfit_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(swarmfit_library PROPERTIES OUTPUT_NAME swarmfit EXPORT_NAME swarmfit)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(swarmfit ${cli_sources})
target_link_libraries(swarmfit PRIVATE
  swarmfit_bench swarmfit_report swarmfit_run CLI11::CLI11 ${CMAKE_DL_LIBS})
swarmfit_embed(swarmfit configs/pose.yaml configs/minimize.yaml configs/fit.yaml)

# These have no hot loop, and at -O3 they would take a sixth of the build.
foreach(target swarmfit swarmfit_bench swarmfit_report)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

foreach(target swarmfit swarmfit_library)
  target_compile_definitions(${target} PRIVATE SWARMFIT_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES BUILD_RPATH "$ORIGIN"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endforeach()

if(SWARMFIT_MPI AND MPI_FOUND)
  add_library(swarmfit_mpi MODULE mpi/crew.cpp)
  target_include_directories(swarmfit_mpi PRIVATE .)
  target_link_libraries(swarmfit_mpi PRIVATE swarmfit_warnings MPI::MPI_CXX)
  set_target_properties(swarmfit_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(swarmfit swarmfit_mpi)
endif()

if(SWARMFIT_PYTHON)
  add_subdirectory(python)
endif()

if(SWARMFIT_TESTS)
  add_executable(make_examples "${PROJECT_SOURCE_DIR}/data/make_examples.cpp")
  target_link_libraries(make_examples PRIVATE swarmfit_io)
  add_executable(bbob_driver "${PROJECT_SOURCE_DIR}/benchmarks/bbob_driver.cpp")
  target_link_libraries(bbob_driver PRIVATE swarmfit_minimize)
  set_target_properties(bbob_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
