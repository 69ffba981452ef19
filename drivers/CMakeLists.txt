find_package(Boost 1.71 CONFIG REQUIRED COMPONENTS program_options)
find_package(Threads REQUIRED)

option(AKTIS_ENABLE_MPI "Share the work among the ranks of mpirun or srun" OFF)

add_library(aktis_commands STATIC
  arguments.cpp command_line.cpp console.cpp difference.cpp progress.cpp setup.cpp verdict.cpp
  checkpoint.cpp dealer.cpp division.cpp fingerprint.cpp launcher.cpp schedule.cpp worker.cpp
  check.cpp info.cpp merge.cpp run.cpp run_job.cpp run_join.cpp trace.cpp validate.cpp)
target_link_libraries(aktis_commands
  PUBLIC aktis_backends aktis_readout aktis_scene aktis_config aktis_output
  PRIVATE aktis_check aktis_files Boost::program_options Threads::Threads)

if(AKTIS_ENABLE_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 REQUIRED COMPONENTS CXX)
  add_library(aktis_mpi OBJECT ranks_mpi.cpp)
  target_link_libraries(aktis_mpi PRIVATE aktis_core MPI::MPI_CXX)
  target_link_libraries(aktis_commands PRIVATE aktis_mpi)
else()
  target_sources(aktis_commands PRIVATE ranks_without_mpi.cpp)
endif()

add_subdirectory(gdml)
add_subdirectory(geant4)
add_subdirectory(library)
add_subdirectory(maps)
add_subdirectory(pictures)

add_executable(aktis main.cpp)
target_link_libraries(aktis PRIVATE aktis_gdml_commands aktis_geant4_commands aktis_map_commands
                      aktis_picture_commands)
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
