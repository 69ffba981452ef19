if(NOT AKTIS_ENABLE_GEANT4)
  return()
endif()

add_library(aktis_gdml_solids INTERFACE)
target_link_libraries(aktis_gdml_solids INTERFACE aktis_core aktis_shapes)
