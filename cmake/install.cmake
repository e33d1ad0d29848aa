# What `cmake --install`, the .deb and the wheel hold.

include(cmake/notices.cmake)

if(SKBUILD)
  set(bin swarmfit/bin)
  set(lib swarmfit/lib)
  set(modules ${lib})
  # Where NVIDIA's wheels of NVRTC put it.
  set(nvrtc "$ORIGIN/../../nvidia/cu13/lib" "$ORIGIN/../../nvidia/cuda_nvrtc/lib")
  set_target_properties(swarmfit swarmfit_library PROPERTIES INSTALL_RPATH "$ORIGIN/../lib;${nvrtc}")
  set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
else()
  include(GNUInstallDirs)
  set(bin ${CMAKE_INSTALL_BINDIR})
  set(lib ${CMAKE_INSTALL_LIBDIR})
  set(modules ${lib}/swarmfit)
  file(RELATIVE_PATH to_modules "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/swarmfit")
  set_target_properties(swarmfit PROPERTIES INSTALL_RPATH "$ORIGIN/${to_modules};$ORIGIN")
  set_target_properties(swarmfit_library PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
endif()

# To make room for another run path, CMake would pad the build's with empty entries, and the loader
# takes those for the current folder. So one path serves both the build and the installed files.
foreach(target swarmfit swarmfit_library swarmfit_mpi)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES
      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endforeach()

install(TARGETS swarmfit DESTINATION ${bin})
install(TARGETS swarmfit_library EXPORT swarmfit DESTINATION ${lib})
if(TARGET swarmfit_mpi)
  install(TARGETS swarmfit_mpi DESTINATION ${modules})
endif()

if(SKBUILD)
  install(TARGETS _core DESTINATION swarmfit)
  install(FILES python/_swarmfit_command.py DESTINATION .)
  swarmfit_notices(swarmfit/notices)
  return()
endif()

include(CMakePackageConfigHelpers)
install(DIRECTORY include/swarmfit DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
target_include_directories(swarmfit_library INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(EXPORT swarmfit NAMESPACE swarmfit:: FILE swarmfit-config.cmake DESTINATION ${lib}/cmake/swarmfit)
write_basic_package_version_file(swarmfit-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/swarmfit-config-version.cmake" DESTINATION ${lib}/cmake/swarmfit)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
swarmfit_notices(${CMAKE_INSTALL_DOCDIR}/notices)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The swarmfit project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
include(CPack)
