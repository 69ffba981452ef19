aktis_add_test(converted_test SOURCES converted_test.cpp ../drivers/process.cpp
               LIBRARIES aktis_commands aktis_files aktis_output_testing)
add_dependencies(converted_test aktis)
target_compile_definitions(converted_test PRIVATE AKTIS_PROGRAM="$<TARGET_FILE:aktis>"
                           AKTIS_WITH_GEANT4=$<BOOL:${AKTIS_ENABLE_GEANT4}>)

if(AKTIS_ENABLE_GEANT4)
  target_sources(converted_test PRIVATE scenes_test.cpp)
  aktis_add_test(gdml_test SOURCES reading_test.cpp volumes_test.cpp
                 LIBRARIES aktis_config aktis_gdml aktis_geant4 aktis_output_testing)
endif()

add_subdirectory(solids)
