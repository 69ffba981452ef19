if(AKTIS_ENABLE_GEANT4)
  aktis_add_test(gdml_solids_test SOURCES solids_test.cpp booleans_test.cpp
                 LIBRARIES aktis_gdml_solids aktis_mesh aktis_geant4)
endif()
