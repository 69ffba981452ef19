aktis_add_test(mesh_test SOURCES mesh_test.cpp LIBRARIES aktis_mesh)
