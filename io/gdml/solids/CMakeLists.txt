if(NOT AKTIS_ENABLE_GEANT4)
  return()
endif()

add_library(aktis_gdml_solids STATIC agreement.cpp ball.cpp form.cpp loft.cpp primitive.cpp
            read_leaf.cpp read_solid.cpp realise.cpp solid_converter.cpp thin_layers.cpp
            turned.cpp)
target_link_libraries(aktis_gdml_solids PUBLIC aktis_core aktis_shapes
                      PRIVATE aktis_files aktis_mesh aktis_geant4)
