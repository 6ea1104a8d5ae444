# The libraries that programs call. All are made from fallback/symbols.txt.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fallback/symbols.txt)
file(STRINGS fallback/symbols.txt blas_symbols REGEX "^[a-z]")

# LTO would rename what the stubs refer to.
set(front_options -fno-lto "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics;-O2>")

add_library(liftblas-front-base OBJECT
  src/front/c_api.cpp src/front/core_link.cpp src/system/mapped_file.cpp src/system/shield.cpp)
target_compile_options(liftblas-front-base PRIVATE ${front_options})

function(liftblas_front target version)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;FUNCTIONS;DATA")
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  list(JOIN arg_FUNCTIONS ")\nSYMBOL(" lines)
  file(CONFIGURE OUTPUT ${folder}/symbols.inc CONTENT "SYMBOL(${lines})\n")
  add_library(${target} SHARED src/front/stubs.S ${arg_SOURCES} $<TARGET_OBJECTS:liftblas-front-base>)
  target_include_directories(${target} PRIVATE ${folder})
  target_compile_options(${target} PRIVATE ${front_options})
  # Without the start files there is no initialiser at all, not even an empty one.
  target_link_options(${target} PRIVATE -fno-lto -nostartfiles)
  set_target_properties(${target} PROPERTIES SOVERSION ${version} LINKER_LANGUAGE C)
  liftblas_loadable(${target} SYMBOLS ${arg_FUNCTIONS} ${arg_DATA} liftblas_*)
  add_dependencies(${target} liftblas-core)
endfunction()

foreach(front blas blas64)
  liftblas_front(${front} 3 SOURCES src/front/blas_front.cpp src/front/bad_argument.cpp
    FUNCTIONS ${blas_symbols} DATA RowMajorStrg CBLAS_CallFromC)
endforeach()
target_compile_definitions(blas PRIVATE LIFTBLAS_WIDE_INTEGERS=false)
target_compile_definitions(blas64 PRIVATE LIFTBLAS_WIDE_INTEGERS=true)

# The wheels' names: NumPy 1.26 (dgemm_64_), NumPy 2 (scipy_dgemm_64_) and SciPy (scipy_dgemm_).
set(level3 ${blas_symbols})
list(FILTER level3 INCLUDE REGEX "^(cblas_)?[sdcz](gemm|symm|hemm|syrk|herk|syr2k|her2k|trmm|trsm)_?$")
list(TRANSFORM level3 APPEND 64_ OUTPUT_VARIABLE wide_names)
set(scipy_names ${level3} ${wide_names})
list(TRANSFORM scipy_names PREPEND scipy_)
liftblas_front(liftblas-wheels 1 SOURCES src/front/wheel_front.cpp FUNCTIONS ${wide_names} ${scipy_names})
