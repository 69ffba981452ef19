find_package(Boost 1.71 CONFIG REQUIRED COMPONENTS program_options)

add_library(aktis_commands STATIC
  arguments.cpp command_line.cpp console.cpp difference.cpp progress.cpp setup.cpp verdict.cpp
  check.cpp info.cpp run.cpp trace.cpp validate.cpp)
target_link_libraries(aktis_commands
  PUBLIC aktis_backends aktis_scene aktis_config aktis_output
  PRIVATE aktis_check Boost::program_options)

add_subdirectory(gdml)
add_subdirectory(geant4)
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
