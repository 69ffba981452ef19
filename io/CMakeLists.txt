option(AKTIS_ENABLE_ASSIMP "Read glTF meshes through assimp" ON)
option(AKTIS_ENABLE_PNG "Build `aktis render` and `aktis view`, which need libpng" ON)

aktis_add_library(aktis_io *.cpp)
target_link_libraries(aktis_io PUBLIC aktis_geometry HDF5::HDF5 nlohmann_json::nlohmann_json
                      PRIVATE Boost::headers BZip2::BZip2 Iconv::Iconv Threads::Threads ZLIB::ZLIB)
aktis_embed(aktis_io images/report/report.css)
set_source_files_properties(results/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS AKTIS_VERSION="${PROJECT_VERSION}")

# A parallel HDF5 includes mpi.h, even for serial use.
if(HDF5_IS_PARALLEL)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_link_libraries(aktis_io PUBLIC MPI::MPI_CXX)
endif()

if(AKTIS_ENABLE_ASSIMP)
  find_package(assimp CONFIG)
  if(NOT assimp_FOUND)
    message(FATAL_ERROR "assimp was not found: install it, or set -DAKTIS_ENABLE_ASSIMP=OFF")
  endif()
endif()
aktis_add_component(aktis_io gltf IF AKTIS_ENABLE_ASSIMP SOURCES meshes/gltf.cpp
                    ELSE meshes/no_gltf.cpp LIBRARIES assimp::assimp)

if(AKTIS_ENABLE_PNG)
  find_package(PNG 1.6)
  if(NOT PNG_FOUND)
    message(FATAL_ERROR "libpng was not found. Set PNG_ROOT, or do without `aktis render` and "
                        "`aktis view`: -DAKTIS_ENABLE_PNG=OFF")
  endif()
endif()
aktis_add_component(aktis_io png IF AKTIS_ENABLE_PNG SOURCES images/png.cpp ELSE images/no_png.cpp
                    LIBRARIES PNG::PNG)

aktis_add_component(aktis_io child_process SOURCES gdml/child_process.cpp)
aktis_add_component(aktis_io gdml IF AKTIS_ENABLE_GEANT4 SOURCES gdml/*.cpp ELSE gdml/no_import.cpp
                    LIBRARIES aktis_geant4)
