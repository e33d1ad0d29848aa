find_package(nlohmann_json 3 REQUIRED)

swarmfit_layer(swarmfit_bench . swarmfit_fit swarmfit_pose swarmfit_io)
target_link_libraries(swarmfit_bench PRIVATE nlohmann_json::nlohmann_json)
# A machine's limits are the same in a debug build.
set_source_files_properties(cpu_limits.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
