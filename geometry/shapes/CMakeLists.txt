option(AKTIS_ENABLE_CGAL "Boolean shapes, through CGAL (GPL-3.0-or-later; see docs/shapes.md)" ON)

add_library(aktis_shapes STATIC layout.cpp mend.cpp meshing.cpp offset.cpp outline.cpp pmt.cpp
                                region.cpp require.cpp revolve.cpp solids.cpp tessellate.cpp)
target_link_libraries(aktis_shapes PUBLIC aktis_core PRIVATE aktis_mesh)

if(NOT AKTIS_ENABLE_CGAL)
  target_sources(aktis_shapes PRIVATE boolean_disabled.cpp)
  return()
endif()

set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
find_package(CGAL QUIET)
if(NOT CGAL_FOUND OR CGAL_VERSION VERSION_LESS 5.5)
  message(FATAL_ERROR "Boolean shapes need CGAL 5.5 or later (Debian: libcgal-dev; Spack: cgal). "
                      "Install it, or build without them: -DAKTIS_ENABLE_CGAL=OFF.")
endif()

# Higher optimisation, debug information and CGAL's assertions multiply the time to compile it.
add_library(aktis_exact STATIC exact_solid.cpp)
target_include_directories(aktis_exact PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(aktis_exact PRIVATE -O1 -g0 -ffp-contract=off)
target_compile_definitions(aktis_exact PRIVATE NDEBUG)
target_link_libraries(aktis_exact PRIVATE CGAL::CGAL)

target_sources(aktis_shapes PRIVATE boolean.cpp flush.cpp)
target_link_libraries(aktis_shapes PRIVATE aktis_exact)
