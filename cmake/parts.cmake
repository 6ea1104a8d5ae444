# The core, and the static library of its parts that the tool and the unit tests share with it.

# For all that is loaded into users' programs: it needs glibc 2.28 alone, exports only what `symbols` lists, and stays.
function(liftblas_loadable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SYMBOLS")
  list(JOIN arg_SYMBOLS ";\n  " symbols)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{\nglobal:\n  ${symbols};\nlocal: *;\n};\n")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  liftblas_for_old_glibc(${target})
  target_link_options(${target} PRIVATE LINKER:--version-script=${script},-z,defs,-z,nodelete,-z,now)
endfunction()

file(GLOB part_sources CONFIGURE_DEPENDS
  fallback/*/*.cpp src/blas/*.cpp src/blas/*/*.cpp src/cuda/*.cpp src/device/*.cpp src/engine/*.cpp src/gpu/*.cpp
  src/gpu/*/*.cpp src/lapack/*.cpp src/lapack/*/*.cpp src/router/*.cpp src/scalapack/*.cpp
  src/settings/*.cpp src/system/*.cpp)
add_library(liftblas-parts STATIC ${part_sources} src/core/call_recorder.cpp src/core/runtime.cpp src/core/summary.cpp)
# Square roots without libm.
target_compile_options(liftblas-parts PRIVATE -fno-math-errno -fopenmp-simd)

add_library(liftblas-core SHARED
  src/core/api.cpp src/core/bindings.cpp src/core/copy_calls.cpp src/core/lapack_bindings.cpp
  src/core/lapack_calls.cpp src/core/level2_calls.cpp src/core/level3_calls.cpp
  src/core/scalapack_calls.cpp src/core/vector_calls.cpp)
target_link_libraries(liftblas-core PRIVATE liftblas-parts)
# With a sanitizer the C++ runtime is the system's, not a private copy.
if(NOT LIFTBLAS_SANITIZE)
  target_sources(liftblas-core PRIVATE src/core/unwinding.cpp)
  target_link_options(liftblas-core PRIVATE LINKER:--wrap=__gxx_personality_v0)
endif()
set_target_properties(liftblas-core PROPERTIES SOVERSION 2)
liftblas_loadable(liftblas-core SYMBOLS liftblas_core)

file(GLOB server_sources CONFIGURE_DEPENDS src/server/*.cpp)
list(FILTER server_sources EXCLUDE REGEX "/main.cpp$")
add_library(liftblas-server-parts STATIC ${server_sources})
target_link_libraries(liftblas-server-parts PUBLIC liftblas-parts)
# It lies beside the libraries, wherever they are copied.
add_executable(liftblas-server src/server/main.cpp)
target_link_libraries(liftblas-server PRIVATE liftblas-server-parts)
set_target_properties(liftblas-server PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
if(NOT LIFTBLAS_SANITIZE)
  target_sources(liftblas-server PRIVATE src/glibc/start_main.cpp)
endif()
liftblas_for_old_glibc(liftblas-server)
add_dependencies(liftblas-core liftblas-server)

file(GLOB workload_sources CONFIGURE_DEPENDS src/workload/*.cpp)
add_library(liftblas-workload STATIC EXCLUDE_FROM_ALL ${workload_sources})
target_link_libraries(liftblas-workload PUBLIC liftblas-parts)
liftblas_compile_by_folder(liftblas-core liftblas-parts liftblas-server-parts liftblas-workload)
