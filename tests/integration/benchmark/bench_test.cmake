# The benchmark times the same photons that `aktis run` follows.
# Usage: cmake -DAKTIS=... -DBENCH=... -DSCENE=... -P bench_test.cmake
execute_process(COMMAND ${AKTIS} run ${SCENE} --set /sources/0/photons=2000 --json
                OUTPUT_VARIABLE run COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${BENCH} ${SCENE} --photons 2e3 --repeats 2 --json
                        --with launches,listed,random
                OUTPUT_VARIABLE bench COMMAND_ERROR_IS_FATAL ANY)

foreach(key digest photons fates)
  string(JSON expected GET "${run}" ${key})
  string(JSON found GET "${bench}" scenes 0 ${key})
  if(NOT found STREQUAL expected)
    message(FATAL_ERROR "${key} is ${found}, where the run has ${expected}")
  endif()
endforeach()

foreach(key setup_seconds photons_per_second steps_per_second rays_per_second)
  foreach(figure min median max)
    string(JSON ${figure} GET "${bench}" scenes 0 ${key} ${figure})
  endforeach()
  if(NOT (min GREATER 0 AND min LESS_EQUAL median AND median LESS_EQUAL max))
    message(FATAL_ERROR "${key} has min ${min}, median ${median} and max ${max}")
  endif()
endforeach()

string(JSON launches LENGTH "${bench}" scenes 0 launches)
string(JSON largest GET "${bench}" scenes 0 launches 3 photons)
string(JSON listed GET "${bench}" scenes 0 listed delivered_photons_per_second min)
string(JSON random GET "${bench}" random_numbers_per_second min)
if(NOT (launches EQUAL 4 AND largest EQUAL 2000 AND listed GREATER 0 AND random GREATER 0))
  message(FATAL_ERROR "launches, listed photons or random numbers are amiss in ${bench}")
endif()
