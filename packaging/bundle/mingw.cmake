# Cross-compiles for Windows with MinGW-w64.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)

# GCC spills AVX registers as if the stack were aligned to 32 bytes. On Windows it is not (GCC bug 54412).
set(CMAKE_CXX_FLAGS_INIT "-Wa,-muse-unaligned-vector-move")
# MinGW-w64 10 lacks these names. The structure is the same for a thread as for a process.
string(JOIN " " CMAKE_C_FLAGS_INIT ${CMAKE_CXX_FLAGS_INIT}
    -DTHREAD_POWER_THROTTLING_STATE=PROCESS_POWER_THROTTLING_STATE
    -DTHREAD_POWER_THROTTLING_CURRENT_VERSION=1
    -DTHREAD_POWER_THROTTLING_EXECUTION_SPEED=1)

# ggml has a thread pool of its own, which saves shipping an OpenMP library.
set(GGML_OPENMP OFF CACHE BOOL "")
