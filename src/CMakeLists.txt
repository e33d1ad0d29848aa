# One library for each folder, from the bottom up. Each links only to those below it.
function(swarmfit_layer name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  list(TRANSFORM ARGN PREPEND swarmfit_ OUTPUT_VARIABLE below)
  if(sources)
    add_library(swarmfit_${name} STATIC ${sources})
    target_link_libraries(swarmfit_${name} PUBLIC ${below})
  else()
    add_library(swarmfit_${name} INTERFACE)
    target_link_libraries(swarmfit_${name} INTERFACE ${below})
  endif()
endfunction()

#              name          folder             below it
swarmfit_layer(base          base               common)
swarmfit_layer(problem       problem            base)
swarmfit_layer(formula       formula            problem)
swarmfit_layer(methods       methods            problem)
swarmfit_layer(backends      backends           formula methods)
swarmfit_layer(reference     backends/reference backends)
add_subdirectory(backends/simd)
swarmfit_layer(formats       formats            problem)
swarmfit_layer(checkpoint    checkpoint         backends formats)
swarmfit_layer(runtime       runtime            checkpoint)
swarmfit_layer(search        search             runtime)
swarmfit_layer(report        report             formats)
swarmfit_layer(job           job                search report)
swarmfit_layer(fit_readers   apps/fit/readers   formats)
swarmfit_layer(pose_readers  apps/pose/readers  formats)
swarmfit_layer(pose_tracking apps/pose/tracking search)
swarmfit_layer(minimize      apps/minimize      job)
swarmfit_layer(fit           apps/fit           job fit_readers)
swarmfit_layer(pose          apps/pose          job pose_readers pose_tracking)
swarmfit_layer(apps          apps               minimize fit pose)
swarmfit_layer(bench         bench              job)

# The links that point up: to the list of back ends, and to the list of the kinds of job.
target_link_libraries(swarmfit_backends PRIVATE swarmfit_reference swarmfit_simd swarmfit_gpu)
target_link_libraries(swarmfit_job PRIVATE swarmfit_apps)
# An app's subfolders call back into it.
target_link_libraries(swarmfit_pose_readers PRIVATE swarmfit_pose)
target_link_libraries(swarmfit_pose_tracking PRIVATE swarmfit_pose)
set_target_properties(swarmfit_job PROPERTIES LINK_INTERFACE_MULTIPLICITY 3)

foreach(name bench formats job)
  target_link_libraries(swarmfit_${name} PRIVATE nlohmann_json::nlohmann_json)
endforeach()
target_link_libraries(swarmfit_pose_readers PRIVATE pugixml::pugixml ${YAML_CPP_LIBRARIES})
target_link_libraries(swarmfit_job PRIVATE ${YAML_CPP_LIBRARIES})
foreach(kind fit minimize pose)
  swarmfit_embed(swarmfit_${kind} configs/${kind}.yaml)
endforeach()
swarmfit_embed(swarmfit_fit_readers data/decays.csv)
swarmfit_embed(swarmfit_pose_readers data/face.csv)
# A machine's limits are the same in a debug build.
set_source_files_properties(bench/cpu_limits.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-ffp-contract=fast")

file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(swarmfit_library SHARED ${api_sources})
add_library(swarmfit::swarmfit ALIAS swarmfit_library)
target_link_libraries(swarmfit_library PRIVATE swarmfit_job)
target_include_directories(swarmfit_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(swarmfit_library INTERFACE cxx_std_20)
target_compile_options(swarmfit_library INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20>")
# Our copy of the CUDA runtime must not stand in for the user's.
target_link_options(swarmfit_library PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(swarmfit_library PROPERTIES OUTPUT_NAME swarmfit EXPORT_NAME swarmfit)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(swarmfit ${cli_sources})
target_link_libraries(swarmfit PRIVATE swarmfit_bench CLI11::CLI11 ${CMAKE_DL_LIBS})

# The engine's tests spend their time in these, and a sanitizer slows them down further.
if(SWARMFIT_SANITIZE MATCHES address)
  foreach(name formula methods reference fit pose pose_tracking)
    target_compile_options(swarmfit_${name} PRIVATE -O1)
  endforeach()
endif()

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
  add_library(swarmfit_mpi MODULE runtime/mpi/communicator.cpp)
  target_include_directories(swarmfit_mpi PRIVATE . ../include)
  target_link_libraries(swarmfit_mpi PRIVATE swarmfit_warnings MPI::MPI_CXX)
  set_target_properties(swarmfit_mpi PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(swarmfit swarmfit_mpi)
endif()

if(SWARMFIT_TESTS)
  add_executable(make_examples "${PROJECT_SOURCE_DIR}/data/make_examples.cpp")
  target_link_libraries(make_examples PRIVATE swarmfit_job)
  add_executable(bbob_driver "${PROJECT_SOURCE_DIR}/benchmarks/bbob_driver.cpp")
  target_link_libraries(bbob_driver PRIVATE swarmfit_minimize)
  set_target_properties(bbob_driver PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
