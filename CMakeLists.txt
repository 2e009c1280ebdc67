cmake_minimum_required(VERSION 3.22)
project(doppio VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Assertions guard invariants, and stay in.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

option(DOPPIO_TESTS "Build the tests" ON)
option(DOPPIO_QUICK "Compile soonest, and give a slower program" OFF)
option(DOPPIO_WERROR "Treat warnings as errors" OFF)
option(DOPPIO_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(DOPPIO_FUZZ "Build the libFuzzer targets of tests/fuzz, under the sanitizers; needs clang" OFF)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${DOPPIO_WERROR}>:-Werror>)
# So that every processor gives the same results.
add_compile_options(-fsigned-char -ffp-contract=off)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # These report code in Boost.Container and libstdc++ that cannot be reached.
  add_compile_options(-Wno-stringop-overread -Wno-stringop-overflow -Wno-restrict -Wno-array-bounds -fpch-preprocess)
  add_compile_options(-Wno-subobject-linkage)  # It takes the files of a unit for headers.
else()
  add_compile_options(-Wno-missing-field-initializers)
endif()
if(DOPPIO_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "DOPPIO_FUZZ needs clang: add -DCMAKE_CXX_COMPILER=clang++")
  endif()
  # The macro is how gcc announces the address sanitizer.
  add_compile_options(-fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__=1)
endif()
if(DOPPIO_SANITIZE OR DOPPIO_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-Og -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(DOPPIO_QUICK)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -w -DFMT_CONSTEVAL=")  # An older fmt breaks a newer clang's rules for `consteval`.
endif()

# The prelude is part of the program. A file's name is its module's, in lower case.
file(GLOB PRELUDE_FILES CONFIGURE_DEPENDS prelude/*.cafe)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PRELUDE_FILES})
foreach(path IN LISTS PRELUDE_FILES)
  get_filename_component(module ${path} NAME_WE)
  string(TOUPPER ${module} module)
  file(READ ${path} text)
  string(APPEND PRELUDE_ENTRIES "{\"${module}\", R\"cafe(${text})cafe\"},\n")
endforeach()
configure_file(interp/module/prelude_files.cpp.in prelude_files.cpp @ONLY)

# Most of the compiler's time goes into headers and templates, so several files of a folder are compiled as one unit.
# They must not use one name for two things. A build that is made whole and seldom takes larger units.
if(DOPPIO_QUICK OR DOPPIO_SANITIZE OR EMSCRIPTEN)
  set(DOPPIO_FILES_PER_UNIT 100)
endif()
set(DOPPIO_FILES_PER_UNIT 10 CACHE STRING "With 1, a change to one file is compiled soonest")

function(doppio_library name)
  set(sources ${ARGN})
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(path IN LISTS sources)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/interp)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(LENGTH seen_${folder} count)
    list(APPEND seen_${folder} ${path})
    math(EXPR unit "${count} / ${DOPPIO_FILES_PER_UNIT}")
    set_source_files_properties(${path} PROPERTIES UNITY_GROUP ${folder}_${unit})
  endforeach()
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/interp)
  target_precompile_headers(${name} PRIVATE <algorithm> <chrono> <deque> <filesystem> <functional> <map> <memory>
    <optional> <set> <span> <string> <variant> <vector> <boost/container/small_vector.hpp>
    <boost/unordered/unordered_flat_map.hpp> <boost/unordered/unordered_flat_set.hpp> <fmt/format.h>)
  # Nearly every unit reads these too.
  target_precompile_headers(${name} PRIVATE <kernel/kernel.h> <logic/reading.h> <prove/verdict.h> <rewrite/engine.h>)
  target_compile_definitions(${name} PRIVATE DOPPIO_VERSION="${PROJECT_VERSION}")
endfunction()

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS interp/*.cpp)
list(FILTER SOURCES EXCLUDE REGEX "/interp/(shell/main.cpp$|web/|editor/)")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT EMSCRIPTEN)
  list(FILTER SOURCES EXCLUDE REGEX "/rewrite/no_native.cpp$")
  find_library(ASMJIT_LIBRARY asmjit REQUIRED)
else()
  list(FILTER SOURCES EXCLUDE REGEX "/rewrite/x86/")
endif()
if(EMSCRIPTEN)
  include(interp/web/engine/engine.cmake)
  return()
endif()

find_package(Boost 1.81 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_library(GMP_LIBRARY NAMES libgmp.a gmp REQUIRED)
find_library(READLINE_LIBRARY readline REQUIRED)
find_library(CADICAL_LIBRARY cadical REQUIRED)

doppio_library(doppio-core ${SOURCES} ${PROJECT_BINARY_DIR}/prelude_files.cpp)
target_compile_definitions(doppio-core PUBLIC ASMJIT_STATIC)
target_link_libraries(doppio-core PUBLIC Boost::headers fmt::fmt ${GMP_LIBRARY} ${READLINE_LIBRARY} ${ASMJIT_LIBRARY}
  ${CADICAL_LIBRARY} ${CMAKE_DL_LIBS})

add_executable(doppio interp/shell/main.cpp)
target_link_libraries(doppio PRIVATE doppio-core)
# The program finds these from its own path: beside it here, and in ../share/doppio once it is installed.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
  foreach(folder specs prelude)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${folder} SYMBOLIC)
  endforeach()
endif()
install(TARGETS doppio DESTINATION bin)
install(DIRECTORY specs prelude proofscores DESTINATION share/doppio)
install(DIRECTORY manual DESTINATION share/doc/doppio PATTERN doppio.1 EXCLUDE)
install(FILES manual/doppio.1 DESTINATION share/man/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The doppio project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "interpreter and proof checker for CafeOBJ specifications")
set(CPACK_PACKAGE_DESCRIPTION "doppio runs order-sorted equational and transition specifications,\nand checks proofs of their invariants and temporal properties.")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These two are looked for only when a proof needs arithmetic, or a page needs a picture.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libz3-4, graphviz")
include(CPack)

if(DOPPIO_FUZZ)
  add_subdirectory(tests/fuzz)
elseif(DOPPIO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
