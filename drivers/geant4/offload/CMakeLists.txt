# Only as a shared library, which holds all of Aktis that it needs, can it be installed.
if(NOT CMAKE_POSITION_INDEPENDENT_CODE)
  add_library(aktis_offload STATIC)
  aktis_install_absence(AktisOffload "CMAKE_POSITION_INDEPENDENT_CODE is off")
elseif(NOT AKTIS_KOKKOS_IS_PIC)
  add_library(aktis_offload STATIC)
  aktis_install_absence(AktisOffload "${AKTIS_KOKKOS_PIC_ADVICE}")
else()
  add_library(aktis_offload SHARED)
endif()
add_library(Aktis::offload ALIAS aktis_offload)
aktis_glob(sources *.cpp)
target_sources(aktis_offload PRIVATE ${sources})
aktis_unity_build(aktis_offload)
target_include_directories(aktis_offload PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include)
target_link_libraries(aktis_offload PUBLIC aktis_geant4 Threads::Threads
                      PRIVATE aktis_app)

if(NOT CMAKE_POSITION_INDEPENDENT_CODE OR NOT AKTIS_KOKKOS_IS_PIC)
  return()
endif()

# A static Kokkos is not seen from outside, so an application may have its own.
set_target_properties(aktis_offload PROPERTIES CXX_VISIBILITY_PRESET hidden
                      INSTALL_RPATH_USE_LINK_PATH ON
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  target_link_options(aktis_offload PRIVATE LINKER:--no-undefined)
endif()
aktis_export_only(aktis_offload _ZN5aktis7Offload* _ZNK5aktis7Offload*)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/AktisOffload)
get_target_property(geant4_includes aktis_geant4 INTERFACE_INCLUDE_DIRECTORIES)
get_target_property(geant4_libraries aktis_geant4 INTERFACE_LINK_LIBRARIES)
configure_package_config_file(AktisOffloadConfig.cmake.in AktisOffloadConfig.cmake
                              INSTALL_DESTINATION ${package}
                              PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
install(TARGETS aktis_offload)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/AktisOffloadConfig.cmake DESTINATION ${package})
