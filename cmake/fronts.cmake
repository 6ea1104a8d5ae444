# The libraries that programs call: the guest, and the providers, which are made from the lists in fallback/.

# LTO would rename what the stubs refer to.
set(front_options -fno-lto "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics;-O2>")

function(liftblas_front target version)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;SYMBOLS")
  add_library(${target} SHARED src/front/common/c_api.cpp ${arg_SOURCES})
  target_compile_options(${target} PRIVATE ${front_options})
  target_compile_definitions(${target} PRIVATE LIFTBLAS_CORE_FILE="$<TARGET_SONAME_FILE_NAME:liftblas-core>")
  target_link_options(${target} PRIVATE -fno-lto)
  set_target_properties(${target} PROPERTIES SOVERSION ${version} LINKER_LANGUAGE C)
  liftblas_loadable(${target} SYMBOLS ${arg_SYMBOLS} liftblas_*)
  add_dependencies(${target} liftblas-core)
endfunction()

file(GLOB guest_sources CONFIGURE_DEPENDS src/front/guest/*.cpp src/front/guest/*.S)
list(APPEND guest_sources src/system/loader_task.cpp src/system/forks.cpp src/system/loaded_objects.cpp
  src/system/mapped_file.cpp src/system/signal_block.cpp)
liftblas_front(liftblas-guest 1 SOURCES ${guest_sources} SYMBOLS __gmon_start__)
target_compile_definitions(liftblas-guest PRIVATE LIFTBLAS_STUB_COUNT=4096)

# Children get the guest as guest/$PLATFORM/FILE. glibc's loader expands that, so a 32-bit one finds an empty library of
# its own kind, and has nothing to complain of. musl's does not, finds no file, and goes on in silence.
set(guest_file libliftblas-guest.so.1)
set(guest_folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/guest)
set(guest_platforms x86_64 haswell xeon_phi)
foreach(platform i686 ${guest_platforms})
  file(MAKE_DIRECTORY ${guest_folder}/${platform})
endforeach()
foreach(platform IN LISTS guest_platforms)
  file(CREATE_LINK ../../${guest_file} ${guest_folder}/${platform}/${guest_file} SYMBOLIC)
endforeach()
# For a script that lets the shell expand it.
file(CREATE_LINK ../${guest_file} ${guest_folder}/${guest_file} SYMBOLIC)
add_custom_command(OUTPUT ${guest_folder}/i686/${guest_file}
  COMMAND ${CMAKE_C_COMPILER} -m32 -shared -nostdlib -x c /dev/null -o ${guest_folder}/i686/${guest_file})
add_custom_target(empty-guest DEPENDS ${guest_folder}/i686/${guest_file})
add_dependencies(liftblas-guest empty-guest)

# A provider finds the core beside itself, or through the link that update-alternatives makes beside its own.
function(liftblas_provider target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FUNCTIONS;DATA")
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  list(JOIN arg_FUNCTIONS ")\nSYMBOL(" lines)
  file(CONFIGURE OUTPUT ${folder}/symbols.inc CONTENT "SYMBOL(${lines})\n")
  liftblas_front(${target} 3 SOURCES src/front/common/lazy_binding.cpp src/front/common/provider_stubs.S ${arg_SOURCES}
    SYMBOLS ${arg_FUNCTIONS} ${arg_DATA})
  target_include_directories(${target} PRIVATE ${folder})
  set(is_ilp64 false)
  if(target MATCHES "64$")
    set(is_ilp64 true)
  endif()
  target_compile_definitions(${target} PRIVATE LIFTBLAS_ILP64=${is_ilp64})
  target_link_libraries(${target} PRIVATE liftblas-core)
  # Without the start files there is no initialiser at all, not even an empty one.
  target_link_options(${target} PRIVATE -nostartfiles)
  # The real folder serves links that are made by hand. Installing replaces it, but cannot lengthen the RUNPATH: slashes,
  # which the loader ignores, keep room for that.
  string(REPEAT / 1024 room)
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN;$ORIGIN/liftblas-lib${target}.so.3;${CMAKE_LIBRARY_OUTPUT_DIRECTORY}${room}")
endfunction()

# Links Netlib's static BLAS into a provider, under other names and with our error handlers in place of its own.
function(liftblas_last_resort target symbols)
  find_file(LIFTBLAS_REFERENCE_${target} lib${target}.a NO_DEFAULT_PATH
    PATHS /usr/lib/x86_64-linux-gnu/${target} /usr/lib64 DOC "Netlib's static BLAS, built as position-independent code")
  if(NOT LIFTBLAS_REFERENCE_${target})
    message(FATAL_ERROR "liftblas needs Netlib's lib${target}.a: install lib${target}-dev, or set LIFTBLAS_REFERENCE_${target}")
  endif()
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  list(APPEND symbols RowMajorStrg CBLAS_CallFromC)
  list(TRANSFORM symbols REPLACE "(.+)" "\\1 reference_\\1\n")
  list(TRANSFORM symbols REPLACE "reference_(xerbla_|cblas_xerbla)\n" "to_program_\\1\n")
  list(JOIN symbols "" renames)
  file(CONFIGURE OUTPUT ${folder}/renames CONTENT "${renames}")
  add_custom_command(OUTPUT ${folder}/reference.a
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=${folder}/renames -W to_program_xerbla_ -W to_program_cblas_xerbla
      ${LIFTBLAS_REFERENCE_${target}} ${folder}/reference.a
    DEPENDS ${LIFTBLAS_REFERENCE_${target}} ${folder}/renames)
  target_sources(${target} PRIVATE ${folder}/reference.a)
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${folder}/reference.a>" m)
endfunction()

# Leaves in the list `names` those that the first of the libraries has. A program that finds a name counts on it.
function(liftblas_keep_names_of names)
  foreach(library IN LISTS ARGN)
    if(library)
      execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only --format=posix ${library}
        OUTPUT_VARIABLE exports COMMAND_ERROR_IS_FATAL ANY)
      string(REGEX REPLACE "[ @][^\n]*\n" ";" exports "${exports}")
      set(missing ${${names}})
      list(REMOVE_ITEM missing ${exports})
      list(REMOVE_ITEM ${names} ${missing})
      set(${names} ${${names}} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS fallback/symbols.txt fallback/lapack_symbols.txt)
file(STRINGS fallback/symbols.txt blas_symbols REGEX "^[a-z]")
file(STRINGS fallback/lapack_symbols.txt lapack_symbols REGEX "^[a-z_]")
foreach(width "" 64)
  find_library(LIFTBLAS_OPENBLAS${width} NAMES libopenblasp${width}.so.0 libopenblas${width}.so.0
    DOC "What liblapack${width}.so.3 links; OFF for nothing")
  set(LIFTBLAS_LAPACK_NAMES${width} "" CACHE FILEPATH "The CPU LAPACK whose names liblapack${width}.so.3 exports, if not OpenBLAS")
  find_file(LIFTBLAS_NETLIB_LAPACK${width} liblapack${width}.so.3 PATHS /usr/lib/x86_64-linux-gnu/lapack${width} NO_DEFAULT_PATH)
  set(lapack_names ${lapack_symbols})
  liftblas_keep_names_of(lapack_names ${LIFTBLAS_LAPACK_NAMES${width}} ${LIFTBLAS_OPENBLAS${width}} ${LIFTBLAS_NETLIB_LAPACK${width}})
  liftblas_provider(blas${width} SOURCES src/front/blas/blas_provider.cpp src/front/blas/last_resort.S
    FUNCTIONS ${blas_symbols} DATA RowMajorStrg CBLAS_CallFromC)
  liftblas_provider(lapack${width} SOURCES src/front/lapack/lapack_provider.cpp FUNCTIONS ${lapack_names})
endforeach()
if(SKBUILD)
  # Only its tool needs providers; python_package.cmake finishes those.
  set_target_properties(blas blas64 lapack lapack64 PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

liftblas_last_resort(blas "${blas_symbols}")
liftblas_last_resort(blas64 "${blas_symbols}")

# Our BLAS comes first, so that it gets the products of a program that links LAPACK alone. A CPU LAPACK with our soname
# cannot be linked, so without OpenBLAS one is opened at the first call.
foreach(width "" 64)
  set(cpu_libraries blas${width})
  if(LIFTBLAS_OPENBLAS${width})
    list(APPEND cpu_libraries ${LIFTBLAS_OPENBLAS${width}})
  endif()
  target_link_libraries(lapack${width} PRIVATE -Wl,--push-state,--no-as-needed ${cpu_libraries} -Wl,--pop-state)
endforeach()
