cmake_minimum_required(VERSION 3.22)
project(swarmfit VERSION 0.1.0 LANGUAGES NONE
  DESCRIPTION "A particle swarm solver for problems with bounds but no starting guess")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
# The same objects make the program and the shared library, which shows only swarmfit.hpp.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

option(SWARMFIT_MPI "Build the module for mpirun, if Open MPI is there" ON)
option(SWARMFIT_PYTHON "Build the Python package; Python_EXECUTABLE must have nanobind" OFF)
option(SWARMFIT_TESTS "Build the tests" ON)
option(SWARMFIT_UNITY "Compile each folder as one file: quicker from nothing, slower after an edit" ON)
option(SWARMFIT_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)
set(SWARMFIT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

add_library(swarmfit_warnings INTERFACE)
target_compile_options(swarmfit_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>")
if(SWARMFIT_WARNINGS_AS_ERRORS)
  target_compile_options(swarmfit_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()

add_library(swarmfit_common INTERFACE)
target_include_directories(swarmfit_common INTERFACE src include .)
target_include_directories(swarmfit_common SYSTEM INTERFACE ${cereal_INCLUDE_DIR} ${xxhash_INCLUDE_DIR})
target_link_libraries(swarmfit_common INTERFACE
  swarmfit_warnings Eigen3::Eigen fmt::fmt OpenMP::OpenMP_CXX)
target_compile_options(swarmfit_common INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno;-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;--ftz=true>")
# The older kind of run path also serves dlopen, and the libraries that it loads.
target_link_options(swarmfit_common INTERFACE LINKER:--disable-new-dtags)
if(SWARMFIT_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${SWARMFIT_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${SWARMFIT_SANITIZE})
endif()

# Most of a file's time goes on the same library templates as its neighbours', so each target is
# compiled as one file. Its sources must therefore not use one name for two things.
set(CMAKE_UNITY_BUILD ${SWARMFIT_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
if(SWARMFIT_UNITY)
  # GCC takes an included source file for a header.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>")
endif()

add_subdirectory(src)
add_subdirectory(cuda)
if(SWARMFIT_PYTHON)
  add_subdirectory(python)
endif()
if(SWARMFIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/install.cmake)
