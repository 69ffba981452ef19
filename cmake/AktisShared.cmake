# What the shared libraries have in common. Sets:
#   AKTIS_KOKKOS_ARCHIVE  the core library of a static Kokkos; empty for a shared one
#   AKTIS_KOKKOS_IS_PIC   whether a shared library can hold that, or needs not to

include(CheckCXXSourceCompiles)
include(CMakePackageConfigHelpers)

get_target_property(kokkos_links aktis_kokkos INTERFACE_LINK_LIBRARIES)
if("Kokkos::kokkos" IN_LIST kokkos_links)
  set(AKTIS_KOKKOS_LINK Kokkos::kokkos)
  get_target_property(kokkos_core Kokkos::kokkoscore LOCATION)
else()
  set(AKTIS_KOKKOS_LINK ${AKTIS_KOKKOS_CORE})
  set(kokkos_core ${AKTIS_KOKKOS_CORE})
endif()

set(AKTIS_KOKKOS_ARCHIVE "")
unset(AKTIS_KOKKOS_IS_PIC CACHE)
if(kokkos_core MATCHES "\\${CMAKE_STATIC_LIBRARY_SUFFIX}$")
  set(AKTIS_KOKKOS_ARCHIVE ${kokkos_core})
  set(CMAKE_REQUIRED_LIBRARIES -shared -Wl,--whole-archive ${kokkos_core} -Wl,--no-whole-archive)
  check_cxx_source_compiles("int main() {}" AKTIS_KOKKOS_IS_PIC)
  unset(CMAKE_REQUIRED_LIBRARIES)
  # For aktis_leave_kokkos_out. The property is that of the target that is being linked.
  list(REMOVE_ITEM kokkos_links ${AKTIS_KOKKOS_LINK})
  set(holds_kokkos "$<NOT:$<BOOL:$<TARGET_PROPERTY:AKTIS_LEAVES_KOKKOS_OUT>>>")
  set_property(TARGET aktis_kokkos PROPERTY INTERFACE_LINK_LIBRARIES
               "$<${holds_kokkos}:${AKTIS_KOKKOS_LINK}>" ${kokkos_links})
else()
  set(AKTIS_KOKKOS_IS_PIC ON)
endif()

set(AKTIS_KOKKOS_PIC_ADVICE "the static Kokkos at ${Kokkos_DIR} is not position-independent; \
configure Kokkos with -DCMAKE_POSITION_INDEPENDENT_CODE=ON or -DBUILD_SHARED_LIBS=ON")
if(AKTIS_BUILD_PYTHON AND NOT AKTIS_KOKKOS_IS_PIC)
  message(FATAL_ERROR "The Python package cannot be built: ${AKTIS_KOKKOS_PIC_ADVICE}")
endif()

# aktis_leave_kokkos_out(TARGET): whatever links this shared library brings the static Kokkos, so
# that the process has only one.
function(aktis_leave_kokkos_out target)
  set_target_properties(${target} PROPERTIES AKTIS_LEAVES_KOKKOS_OUT ON)
  target_link_libraries(${target} INTERFACE $<LINK_ONLY:${AKTIS_KOKKOS_LINK}>)
  if(TARGET ${AKTIS_KOKKOS_LINK})
    target_link_options(${target} PRIVATE
                        $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_LINK_OPTIONS>)
    target_link_libraries(${target} PRIVATE
                          $<TARGET_PROPERTY:Kokkos::kokkoscore,INTERFACE_LINK_LIBRARIES>)
  endif()
endfunction()

# aktis_export_only(TARGET PATTERN...) hides all symbols but those whose mangled names match.
function(aktis_export_only target)
  if(APPLE)
    return()
  endif()
  set(patterns ${ARGN})
  # Kokkos's headers define variables, which must be those of the Kokkos that lies outside.
  get_target_property(left_out ${target} AKTIS_LEAVES_KOKKOS_OUT)
  if(left_out OR NOT AKTIS_KOKKOS_ARCHIVE)
    foreach(space 6Kokkos 5desul)
      list(APPEND patterns _ZN${space}*E _ZZN${space}* _ZGV*N${space}* _ZTHN${space}*)
    endforeach()
  endif()
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.exports)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: @patterns@; local: *; };\n" @ONLY)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script}
                      LINKER:-Bsymbolic-functions LINKER:--as-needed)
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()

# aktis_install_absence(PACKAGE CAUSE) lets find_package tell why a library is not there.
function(aktis_install_absence package cause)
  message(STATUS "find_package(${package}) will not work: ${cause}")
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${package}Config.cmake)
  file(CONFIGURE OUTPUT ${file} @ONLY CONTENT [[
set(@package@_FOUND FALSE)
set(@package@_NOT_FOUND_MESSAGE "This Aktis was built without that library: @cause@")
]])
  set(version ${CMAKE_CURRENT_BINARY_DIR}/${package}ConfigVersion.cmake)
  write_basic_package_version_file(${version} COMPATIBILITY AnyNewerVersion)
  install(FILES ${file} ${version} DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/${package})
endfunction()
