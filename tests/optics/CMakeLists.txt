aktis_add_test(optics_test SOURCES bulk_test.cpp config_test.cpp surface_test.cpp
               LIBRARIES aktis_config aktis_test_support)
