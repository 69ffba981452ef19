aktis_add_test(check_test SOURCES check_test.cpp
               LIBRARIES aktis_check aktis_config aktis_output_testing)
