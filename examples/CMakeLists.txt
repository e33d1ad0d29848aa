# Builds the C++ examples against an installed swarmfit. Its own tests include this file too.
cmake_minimum_required(VERSION 3.22)
project(swarmfit_examples CXX)
if(NOT TARGET swarmfit::swarmfit)
  find_package(swarmfit REQUIRED)
endif()

foreach(name fit_arrays locate)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE swarmfit::swarmfit)
endforeach()
