execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
set(nanobind_ROOT "${nanobind_ROOT}" PARENT_SCOPE)

set(CMAKE_UNITY_BUILD OFF)  # nanobind's own sources are not written for it
# From Python 3.12 on, one module serves all later versions.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS core.cpp)
target_include_directories(_core PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(_core PRIVATE swarmfit_library swarmfit_warnings)

# With build/python on its path, Python imports the package from the build.
set(package "${PROJECT_BINARY_DIR}/python/swarmfit")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS swarmfit/*.py)
foreach(module IN LISTS modules)
  get_filename_component(name "${module}" NAME)
  file(CREATE_LINK "${module}" "${package}/${name}" SYMBOLIC)
endforeach()
