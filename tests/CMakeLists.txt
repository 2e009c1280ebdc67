find_package(Catch2 REQUIRED)

file(GLOB_RECURSE TEST_SOURCES CONFIGURE_DEPENDS support/*.cpp unit/*.cpp)
add_executable(doppio-tests ${TEST_SOURCES})
target_include_directories(doppio-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(doppio-tests PRIVATE doppio-core Catch2::Catch2)
target_compile_options(doppio-tests PRIVATE -O0)  # The time is in the library; tests are quicker to compile so.
target_precompile_headers(doppio-tests PRIVATE support/catch.h <random> <boost/container/small_vector.hpp>
  <boost/unordered/unordered_flat_map.hpp> <boost/unordered/unordered_flat_set.hpp> <fmt/format.h> <logic/reading.h> <rewrite/engine.h>)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(doppio-tests doppio)

add_executable(random-script tools/random_script.cpp support/random_spec.cpp)
target_include_directories(random-script PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(random-script PRIVATE fmt::fmt)
set_target_properties(random-script PROPERTIES EXCLUDE_FROM_ALL ON)

set(PROGRAM $<TARGET_FILE:doppio>)
if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set(PROGRAM ${PROJECT_BINARY_DIR}/emulated-doppio)
  file(GENERATE OUTPUT ${PROGRAM} CONTENT "#!/bin/sh\nexec ${emulator} '$<TARGET_FILE:doppio>' \"$@\"\n"
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endif()
set(TEST_ENVIRONMENT DOPPIO_ROOT=${PROJECT_SOURCE_DIR} DOPPIO=${PROGRAM})

# One test for each file of unit/, so that they run side by side.
foreach(path IN LISTS TEST_SOURCES)
  if(path MATCHES "/unit/.*_test.cpp$")
    get_filename_component(name ${path} NAME_WE)
    add_test(NAME ${name} COMMAND doppio-tests "-#" "[#${name}]")
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}" FAIL_REGULAR_EXPRESSION "No test")
  endif()
endforeach()
# The longest test starts first.
set_tests_properties(transcript_test PROPERTIES COST 100)

# These drive the program from outside, as a user does.
file(GLOB SCRIPTS CONFIGURE_DEPENDS scripts/*_test.py)
foreach(path IN LISTS SCRIPTS)
  get_filename_component(name ${path} NAME_WE)
  add_test(NAME ${name} COMMAND python3 -B ${path})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}")
endforeach()
