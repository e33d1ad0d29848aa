find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

# Tests spend their time in the libraries, and optimising them would double the build.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-O0>")
if(SWARMFIT_TEST_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES ${SWARMFIT_TEST_CUDA_ARCHITECTURES})
endif()
add_subdirectory(fuzz)
add_subdirectory(io)

add_library(test_support STATIC support/clips.cpp support/formulas.cpp support/random_formula.cpp support/solving.cpp support/stepping.cpp)
target_link_libraries(test_support PUBLIC swarmfit_fit swarmfit_io swarmfit_pose GTest::gmock GTest::gtest)

function(swarmfit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE test_support GTest::gtest_main)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

swarmfit_tests(engine_tests unit/*.cpp conformance/*.cpp)
find_package(nlohmann_json 3 REQUIRED)
target_link_libraries(engine_tests PRIVATE nlohmann_json::nlohmann_json)
if(SWARMFIT_CUDA)
  swarmfit_tests(gpu_tests gpu/*.cpp gpu/*.cu)
else()
  add_test(NAME gpu_tests COMMAND "${CMAKE_COMMAND}" -E echo "Skipped: built without CUDA")
  set_tests_properties(gpu_tests PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped")
endif()

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  get_filename_component(name "${script}" NAME_WE)
  add_test(NAME cli.${name} COMMAND Python3::Interpreter "${script}" --verbose)
  set_tests_properties(cli.${name} PROPERTIES
    ENVIRONMENT "SWARMFIT_BUILD=${PROJECT_BINARY_DIR};SWARMFIT_SANITIZE=${SWARMFIT_SANITIZE}"
    SKIP_RETURN_CODE 77)
endforeach()
