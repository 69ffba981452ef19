option(AKTIS_ENABLE_CGAL "Boolean shapes, through CGAL (GPL-3.0-or-later; see docs/reference/shapes.md)" ON)

aktis_add_library(aktis_geometry *.cpp)
target_link_libraries(aktis_geometry PUBLIC aktis_core)

aktis_remove_sources(aktis_geometry exact_solid shapes/booleans/exact_solid.cpp)
if(AKTIS_ENABLE_CGAL)
  set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE TRUE)
  find_package(CGAL QUIET)
  if(NOT CGAL_FOUND OR CGAL_VERSION VERSION_LESS 5.5)
    message(FATAL_ERROR "Boolean shapes need CGAL 5.5 or later (Debian: libcgal-dev; Spack: cgal). "
                        "Install it, or build without them: -DAKTIS_ENABLE_CGAL=OFF.")
  endif()
  # Higher optimisation, debug information and CGAL's assertions multiply the time to compile it.
  add_library(aktis_cgal STATIC ${exact_solid})
  target_include_directories(aktis_cgal PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(aktis_cgal PRIVATE -O1 -g0 -ffp-contract=off)
  target_compile_definitions(aktis_cgal PRIVATE NDEBUG)
  target_link_libraries(aktis_cgal PRIVATE CGAL::CGAL)
endif()
aktis_add_component(aktis_geometry booleans IF AKTIS_ENABLE_CGAL
                    SOURCES shapes/booleans/boolean.cpp shapes/booleans/flush_faces.cpp
                    ELSE shapes/booleans/no_boolean.cpp LIBRARIES aktis_cgal)
aktis_add_component(aktis_geometry shapes SOURCES shapes/*.cpp)
