cmake_minimum_required(VERSION 3.22)
project(swarmfit VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(has_nvcc ON)
endif()
option(SWARMFIT_CUDA "Build the GPU back end" ${has_nvcc})
option(SWARMFIT_TESTS "Build the tests" ON)
option(SWARMFIT_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)
set(SWARMFIT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

if(SWARMFIT_CUDA)
  # A binary for x.0 also runs on x.y, and later GPUs compile the last one's PTX.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90-real 100-real 120 CACHE STRING "")
  enable_language(CUDA)
  find_package(CUDAToolkit 12.8 REQUIRED)
endif()
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
include(cmake/embed.cmake)

add_library(swarmfit_common INTERFACE)
target_include_directories(swarmfit_common INTERFACE src .)
target_link_libraries(swarmfit_common INTERFACE fmt::fmt OpenMP::OpenMP_CXX)
target_compile_options(swarmfit_common INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--expt-relaxed-constexpr;--ftz=true>")
if(SWARMFIT_WARNINGS_AS_ERRORS)
  target_compile_options(swarmfit_common INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
if(SWARMFIT_SANITIZE)
  target_compile_options(swarmfit_common INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${SWARMFIT_SANITIZE};-fno-sanitize-recover=all>")
  target_link_options(swarmfit_common INTERFACE -fsanitize=${SWARMFIT_SANITIZE})
endif()

add_subdirectory(src)
add_subdirectory(cuda)
if(SWARMFIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
