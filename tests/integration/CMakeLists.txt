aktis_add_test(transport_test KERNELS SOURCES transport/*.cpp)
aktis_add_test(sources_test KERNELS SOURCES sources/*.cpp)
aktis_add_test(readout_test KERNELS SOURCES readout/*.cpp LIBRARIES aktis_backends)
aktis_add_test(optics_test KERNELS SOURCES optics/*.cpp EXCEPT optics/boundary_process_test.cpp
               LIBRARIES aktis_io)
aktis_add_test(check_test SOURCES check/*.cpp LIBRARIES aktis_io)
aktis_add_test(cli_test PROGRAM SOURCES cli/*.cpp LIBRARIES aktis_cli)
aktis_add_test(maps_test PROGRAM SOURCES maps/*.cpp LIBRARIES aktis_cli)
aktis_add_test(converted_test PROGRAM SOURCES gdml/converted_test.cpp LIBRARIES aktis_cli)

if(AKTIS_ENABLE_GEANT4)
  target_sources(converted_test PRIVATE gdml/scenes_test.cpp)

  add_executable(boundary_process_test optics/boundary_process_test.cpp)
  target_link_libraries(boundary_process_test PRIVATE aktis_core aktis_geant4 GTest::gtest_main)
  add_test(NAME BoundaryProcess COMMAND boundary_process_test)
  # Geant4 makes no particle without this data set.
  file(GLOB nuclides ${AKTIS_GEANT4_DATA}/*ENSDFSTATE*)
  if(nuclides)
    list(GET nuclides -1 nuclides)
    set_tests_properties(BoundaryProcess PROPERTIES ENVIRONMENT G4ENSDFSTATEDATA=${nuclides})
  endif()
endif()

add_test(NAME Install.RunsAnExampleAwayFromTheSources
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cli/install_test.sh ${CMAKE_COMMAND}
                 ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_BINDIR} ${CMAKE_INSTALL_DATADIR})

if(AKTIS_BUILD_PERF)
  add_test(NAME Benchmark.TimesThePhotonsOfARun
           COMMAND ${CMAKE_COMMAND} -DAKTIS=$<TARGET_FILE:aktis> -DBENCH=$<TARGET_FILE:aktis-bench>
                   -DSCENE=${PROJECT_SOURCE_DIR}/perf/scenes/scintillator_ball.json
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/benchmark/bench_test.cmake)
  foreach(scene fibre_shrouds optical_modules wire_modules)
    add_test(NAME Benchmark.HasASoundScene/${scene}
             COMMAND ${CMAKE_COMMAND} -DAKTIS=$<TARGET_FILE:aktis> -DBENCH=$<TARGET_FILE:aktis-bench>
                     -DFOLDER=${PROJECT_SOURCE_DIR}/perf/scenes -DSCENE=${scene}
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/benchmark/scene_test.cmake)
  endforeach()
  if(AKTIS_ENABLE_EMBREE)
    foreach(scene pmt_sphere glass_torus)
      add_test(NAME Benchmark.AgreesWithEmbree/${scene}
               COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:aktis-bench>
                       -DSCENE=${PROJECT_SOURCE_DIR}/perf/scenes/${scene}.json
                       -P ${CMAKE_CURRENT_SOURCE_DIR}/benchmark/embree_test.cmake)
    endforeach()
  endif()
endif()

add_subdirectory(geant4)
add_subdirectory(library)
add_subdirectory(pictures)
if(AKTIS_BUILD_PYTHON)
  add_subdirectory(python)
endif()
