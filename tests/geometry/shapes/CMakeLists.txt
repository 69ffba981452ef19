aktis_add_test(shapes_test SOURCES boolean_test.cpp layout_test.cpp pmt_test.cpp solids_test.cpp
               LIBRARIES aktis_shapes aktis_mesh)
