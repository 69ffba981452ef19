option(AKTIS_ENABLE_MPI "Share the work among the ranks of mpirun or srun" OFF)
option(AKTIS_ENABLE_NLOPT "Build `aktis fit`, which needs NLopt" ON)
option(AKTIS_ENABLE_VIEWER "Build `aktis view`, which needs cpp-httplib" ON)

# The application layer, which every front end links.
aktis_add_library(aktis_app app/*.cpp geant4/*.cpp)
aktis_remove_sources(aktis_app others geant4/offload/*.cpp)
target_link_libraries(aktis_app PUBLIC aktis_backends aktis_io)

aktis_add_library(aktis_parallel parallel/*.cpp)
target_link_libraries(aktis_parallel PUBLIC aktis_app)

aktis_add_library(aktis_cli cli/*.cpp)
aktis_remove_sources(aktis_cli others cli/main.cpp)
target_link_libraries(aktis_cli PUBLIC aktis_parallel PRIVATE Boost::program_options)
aktis_embed(aktis_cli cli/viewer/viewer.html cli/viewer/viewer.css cli/viewer/viewer.js)

if(AKTIS_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
endif()
aktis_add_component(aktis_parallel mpi IF AKTIS_ENABLE_MPI SOURCES parallel/ranks_mpi.cpp
                    ELSE parallel/no_mpi.cpp LIBRARIES MPI::MPI_CXX)

aktis_find_optional(AKTIS_ENABLE_NLOPT NLopt CONFIG)
aktis_add_component(aktis_app nlopt IF AKTIS_ENABLE_NLOPT SOURCES app/reconstruction/minimize.cpp
                    ELSE app/reconstruction/no_minimize.cpp LIBRARIES NLopt::nlopt)

if(AKTIS_ENABLE_VIEWER)
  find_package(httplib CONFIG QUIET)
  set(httplib httplib::httplib)
  if(NOT httplib_FOUND)
    # Debian's package has no CMake files.
    find_package(PkgConfig QUIET)
    if(PkgConfig_FOUND)
      pkg_check_modules(AKTIS_HTTPLIB IMPORTED_TARGET cpp-httplib)
    endif()
    if(NOT AKTIS_HTTPLIB_FOUND)
      message(FATAL_ERROR "cpp-httplib was not found. Set httplib_ROOT, or do without `aktis view`: "
                          "-DAKTIS_ENABLE_VIEWER=OFF")
    endif()
    set(httplib PkgConfig::AKTIS_HTTPLIB)
  endif()
endif()
aktis_add_component(aktis_cli server IF AKTIS_ENABLE_VIEWER SOURCES cli/viewer/server.cpp
                    ELSE cli/viewer/no_server.cpp LIBRARIES ${httplib})

aktis_add_component(aktis_app geant4 IF AKTIS_ENABLE_GEANT4
                    SOURCES geant4/gun.cpp geant4/photon_physics.cpp geant4/run_manager.cpp
                            geant4/compare/geant4_setup.cpp geant4/compare/reference.cpp
                            geant4/compare/translation.cpp app/compare.cpp
                    ELSE geant4/no_gun.cpp app/no_compare.cpp LIBRARIES aktis_geant4)
if(AKTIS_ENABLE_GEANT4)
  get_filename_component(geant4_data ${AKTIS_GEANT4_INCLUDE}/../../share/Geant4/data ABSOLUTE)
  set(AKTIS_GEANT4_DATA ${geant4_data} CACHE PATH "Where to look for data sets that Geant4 misses")
  target_compile_definitions(aktis_app_geant4 PRIVATE AKTIS_GEANT4_DATA="${AKTIS_GEANT4_DATA}")
  add_subdirectory(geant4/offload)
endif()
add_subdirectory(library)

add_executable(aktis cli/main.cpp)
target_link_libraries(aktis PRIVATE aktis_cli)
# A site's libraries are seldom on the loader's path.
set_target_properties(aktis PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS aktis)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/schema ${PROJECT_SOURCE_DIR}/examples
        DESTINATION ${CMAKE_INSTALL_DATADIR}/aktis
        PATTERN "*.h5" EXCLUDE PATTERN "__pycache__" EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/aktis)

if(AKTIS_BUILD_PYTHON)
  add_subdirectory(python)
endif()
