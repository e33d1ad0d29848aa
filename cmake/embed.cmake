# Makes a text file part of a target: `#include "embedded/NAME.inc"` gives its bytes as a string
# literal, where NAME is the file's path from the project's root.
function(swarmfit_embed target)
  foreach(name IN LISTS ARGN)
    set(source "${PROJECT_SOURCE_DIR}/${name}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" text)
    set(literal "R\"embedded(${text})embedded\"")
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/embedded/${name}.inc"
         CONTENT "@literal@\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE "${PROJECT_BINARY_DIR}/generated")
endfunction()
