# What is loaded into programs must run on an older glibc than the builder's. Newer ones keep the old versions of their
# functions, but the linker takes the newest. So it is shown stand-ins for the old libraries first.

function(liftblas_stand_in soname)
  set(stem ${PROJECT_BINARY_DIR}/generated/glibc/${soname})
  set(script "")
  set(code ".section .note.GNU-stack, \"\", @progbits\n.text\n")
  foreach(word IN LISTS ARGN)
    if(word MATCHES "^GLIBC_")
      string(APPEND script "};\n${word} {\n")
    else()
      string(APPEND script "  ${word};\n")
      string(APPEND code ".globl ${word}\n.type ${word}, @function\n${word}: ud2\n")
    endif()
  endforeach()
  string(SUBSTRING "${script}};\n" 3 -1 script)
  file(CONFIGURE OUTPUT ${stem}.map CONTENT "${script}")
  file(CONFIGURE OUTPUT ${stem}.s CONTENT "${code}")
  # Not a library target, whose folder CMake would put in the RUNPATH.
  add_custom_command(OUTPUT ${stem}.o DEPENDS ${stem}.s ${stem}.map
    COMMAND ${CMAKE_C_COMPILER} -shared -nostdlib ${stem}.s -Wl,-soname,${soname},--version-script=${stem}.map -o ${stem}.o)
  add_custom_target(stand-in-${soname} DEPENDS ${stem}.o)
  add_dependencies(old-glibc stand-in-${soname})
  target_link_libraries(old-glibc INTERFACE -Wl,${stem}.o)
  set_property(TARGET old-glibc APPEND PROPERTY INTERFACE_LINK_DEPENDS ${stem}.o)
endfunction()

add_library(old-glibc STATIC src/glibc/newer_functions.cpp src/glibc/find_object.cpp)
target_compile_options(old-glibc PRIVATE -fno-lto -fno-exceptions)
# Before the stand-ins, which count only if something needs them by then.
target_link_libraries(old-glibc INTERFACE $<$<LINK_LANGUAGE:CXX>:-l:libstdc++.a>)

liftblas_stand_in(libdl.so.2 GLIBC_2.2.5 dladdr dlclose dlerror dlopen dlsym dlvsym GLIBC_2.3.3 dlinfo GLIBC_2.3.4 dlmopen)
liftblas_stand_in(librt.so.1 GLIBC_2.2.5 shm_open shm_unlink)
liftblas_stand_in(libpthread.so.0
  GLIBC_2.2.5 __pthread_key_create _pthread_cleanup_pop _pthread_cleanup_push pthread_attr_getstacksize
  pthread_attr_setstacksize pthread_condattr_setpshared pthread_create pthread_detach pthread_getspecific pthread_join
  pthread_key_create pthread_key_delete pthread_kill pthread_mutex_trylock pthread_mutexattr_destroy pthread_mutexattr_init
  pthread_mutexattr_setpshared pthread_mutexattr_settype pthread_once pthread_rwlock_destroy pthread_rwlock_init
  pthread_rwlock_rdlock pthread_rwlock_timedrdlock pthread_rwlock_timedwrlock pthread_rwlock_tryrdlock
  pthread_rwlock_trywrlock pthread_rwlock_unlock pthread_rwlock_wrlock pthread_rwlockattr_destroy pthread_rwlockattr_init
  pthread_rwlockattr_setpshared pthread_setspecific pthread_sigmask pthread_spin_destroy pthread_spin_init pthread_spin_lock
  pthread_spin_trylock pthread_spin_unlock sem_destroy sem_init sem_post sem_timedwait sem_trywait sem_wait
  GLIBC_2.3.4 pthread_setaffinity_np GLIBC_2.4 pthread_mutexattr_setprotocol GLIBC_2.12 pthread_setname_np)

function(liftblas_for_old_glibc target)
  target_link_options(${target} PRIVATE LINKER:--gc-sections)
  # A sanitizer's runtime needs the libraries that it was built with.
  if(LIFTBLAS_SANITIZE)
    return()
  endif()
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,old-glibc>")
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed)
endfunction()
