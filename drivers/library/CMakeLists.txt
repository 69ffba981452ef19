if(NOT CMAKE_POSITION_INDEPENDENT_CODE)
  aktis_install_absence(Aktis "CMAKE_POSITION_INDEPENDENT_CODE is off")
  return()
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
configure_file(version.hpp.in ${generated}/aktis/version.hpp @ONLY)

add_library(aktis_library SHARED simulator.cpp)
add_library(Aktis::aktis ALIAS aktis_library)
target_include_directories(aktis_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${generated}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(aktis_library INTERFACE cxx_std_17)
# A process has one C++ library, which must be new enough for Geant4.
target_link_libraries(aktis_library PRIVATE aktis_app INTERFACE ${AKTIS_GEANT4_CXX_LIBRARY})
set_target_properties(aktis_library PROPERTIES
  OUTPUT_NAME aktis EXPORT_NAME aktis
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH_USE_LINK_PATH ON)

set(needs_kokkos_package FALSE)
if(AKTIS_KOKKOS_ARCHIVE)
  aktis_leave_kokkos_out(aktis_library)
  if(TARGET ${AKTIS_KOKKOS_LINK})
    set(needs_kokkos_package TRUE)
  endif()
elseif(NOT APPLE)
  target_link_options(aktis_library PRIVATE LINKER:--no-undefined)
endif()
aktis_export_only(aktis_library _ZN5aktis9Simulator* _ZNK5aktis9Simulator* _ZT?N5aktis8BadInputE
                  _ZT?N5aktis9LostLightE _ZN5aktis15library_version*)
# Kokkos keeps a hook into it.
target_link_options(aktis_library PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Aktis)
configure_package_config_file(AktisConfig.cmake.in AktisConfig.cmake INSTALL_DESTINATION ${package})
write_basic_package_version_file(AktisConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS aktis_library EXPORT AktisTargets)
install(EXPORT AktisTargets NAMESPACE Aktis:: DESTINATION ${package})
install(DIRECTORY include/ ${generated}/ TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/AktisConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/AktisConfigVersion.cmake DESTINATION ${package})
