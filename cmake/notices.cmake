# The licences of other people's code that the binaries contain, or that the wheel brings along.
# They are copied from the packages that it was built with, so they match the versions.

function(swarmfit_notice name destination)
  file(GLOB found ${ARGN})
  if(NOT found)
    message(WARNING "The licence of ${name} was not found, so do not pass on packages of this build")
    return()
  endif()
  list(GET found 0 first)
  file(REAL_PATH "${first}" first)
  install(FILES "${first}" DESTINATION ${destination} RENAME ${name}.txt)
endfunction()

function(swarmfit_notices destination)
  set(packages libcereal-dev libcli11-dev libeigen3-dev libfmt-dev libxxhash-dev nlohmann-json3-dev)
  if(SKBUILD)
    list(APPEND packages libgomp1 libminizip-dev libpugixml-dev libyaml-cpp-dev)
    swarmfit_notice(nanobind ${destination} "${nanobind_ROOT}/../../nanobind-*/licenses/LICENSE")
    swarmfit_notice(robin_map ${destination} "${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h")
    # Debian's notices only point to these two.
    swarmfit_notice(GPL-3 ${destination} /usr/share/common-licenses/GPL-3)
    swarmfit_notice(MPL-2.0 ${destination} /usr/share/common-licenses/MPL-2.0)
  endif()
  foreach(package IN LISTS packages)
    string(REGEX REPLACE "-dev$" "" name ${package})
    swarmfit_notice(${name} ${destination} /usr/share/doc/${package}/copyright)
  endforeach()
  if(SWARMFIT_CUDA)
    # The toolkit has one licence, and NVIDIA's Python packages have one each.
    set(toolkit "${CUDAToolkit_BIN_DIR}/..")
    foreach(part cuda_runtime nvtx)
      swarmfit_notice(nvidia_${part} ${destination}
        "${toolkit}/EULA.txt" "${toolkit}/dist-info/nvidia_${part}-*/licenses/*")
    endforeach()
  endif()
endfunction()
