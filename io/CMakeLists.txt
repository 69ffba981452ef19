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

aktis_find_optional(AKTIS_ENABLE_ASSIMP assimp CONFIG)
aktis_add_component(aktis_io gltf IF AKTIS_ENABLE_ASSIMP SOURCES meshes/gltf.cpp
                    ELSE meshes/no_gltf.cpp LIBRARIES assimp::assimp)

aktis_find_optional(AKTIS_ENABLE_PNG PNG 1.6)
aktis_add_component(aktis_io png IF AKTIS_ENABLE_PNG SOURCES images/png.cpp ELSE images/no_png.cpp
                    LIBRARIES PNG::PNG)

aktis_add_component(aktis_io child_process SOURCES gdml/child_process.cpp)
aktis_add_component(aktis_io gdml IF AKTIS_ENABLE_GEANT4 SOURCES gdml/*.cpp ELSE gdml/no_import.cpp
                    LIBRARIES aktis_geant4)
