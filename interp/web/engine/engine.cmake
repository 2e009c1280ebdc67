# The interpreter as WebAssembly, in doppio.js and doppio.wasm. `build` beside this file fills DOPPIO_LIBRARIES.
#
# It is compiled for 64-bit addresses and then lowered to 32, which every browser runs. So `long` and `size_t` are as
# wide as in the native program, and no result can differ by an overflow.
set(WASM_FLAGS -sMEMORY64=2 -fwasm-exceptions)
add_compile_options(${WASM_FLAGS} -Wno-return-stack-address)  # `stack_position` means to.
add_link_options(${WASM_FLAGS})
include_directories(SYSTEM ${DOPPIO_LIBRARIES}/include)
add_compile_definitions(FMT_CONSTEVAL=)  # Debian 12's fmt is older than this compiler's rules for `consteval`.

file(GLOB LIBRARY_SOURCES ${DOPPIO_LIBRARIES}/cadical/src/*.cpp)
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/(cadical|mobical|ccadical|ipasir).cpp$")
add_library(libraries STATIC ${LIBRARY_SOURCES} ${DOPPIO_LIBRARIES}/fmtlib/src/format.cc)
target_compile_options(libraries PRIVATE -w -Os)
target_compile_definitions(libraries PRIVATE NBUILD NDEBUG QUIET)
target_precompile_headers(libraries PRIVATE ${DOPPIO_LIBRARIES}/cadical/src/internal.hpp)
set_source_files_properties(${DOPPIO_LIBRARIES}/fmtlib/src/format.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(libraries PUBLIC ${DOPPIO_LIBRARIES}/gmp/.libs/libgmp.a)

list(FILTER SOURCES EXCLUDE REGEX "/support/linux/|/shell/(command_line|check|check_pool|repl|lsp/lsp).cpp$")
# Students download all of it, and spend their time in a small part.
set(ENGINE_SOURCES ${SOURCES})
set(ENGINE_FOLDERS "/interp/(support|term|rewrite|explore)/")
list(FILTER ENGINE_SOURCES INCLUDE REGEX ${ENGINE_FOLDERS})
list(FILTER SOURCES EXCLUDE REGEX ${ENGINE_FOLDERS})
doppio_library(doppio-engine ${ENGINE_SOURCES})
doppio_library(doppio-core ${SOURCES} ${PROJECT_BINARY_DIR}/prelude_files.cpp)
target_compile_options(doppio-core PRIVATE -Os)

add_executable(doppio interp/web/engine/exports.cpp interp/web/engine/os.cpp)
target_link_libraries(doppio PRIVATE doppio-engine doppio-core libraries embind)
target_link_options(doppio PRIVATE -O1 -sBINARYEN_EXTRA_PASSES=-O1 --no-entry -Wno-version-check -sMODULARIZE -sENVIRONMENT=worker
  -sDYNAMIC_EXECUTION=0 -sEXPORTED_RUNTIME_METHODS=FS -sASSERTIONS=0 -sSTACK_SIZE=128MB -sINITIAL_MEMORY=160MB -sALLOW_MEMORY_GROWTH
  -sMAXIMUM_MEMORY=2GB --embed-file=${PROJECT_SOURCE_DIR}/specs@/share/doppio/specs
  --embed-file=${PROJECT_SOURCE_DIR}/prelude@/share/doppio/prelude)
file(GLOB EMBEDDED CONFIGURE_DEPENDS specs/*)
set_target_properties(doppio PROPERTIES LINK_DEPENDS "${EMBEDDED}")
