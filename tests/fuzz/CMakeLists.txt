# Only run.sh builds these. They are declared in every build so that clang-tidy sees them.
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source IN LISTS targets)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(${name} PRIVATE swarmfit_job)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
