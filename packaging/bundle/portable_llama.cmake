# Read just after llama.cpp's project() call, so these settings beat those that llama-cpp-python forces.

# Each kernel is a library of its own, and the best that the processor can run is loaded.
set(GGML_NATIVE OFF CACHE BOOL "" FORCE)
set(GGML_BACKEND_DL ON CACHE BOOL "" FORCE)
set(GGML_CPU_ALL_VARIANTS ON CACHE BOOL "" FORCE)

# llama.cpp has no way to ask for some of its fourteen kernels, so the others are emptied and left out.
function(keep_only_wanted_kernels)
    set(empty "${CMAKE_BINARY_DIR}/empty.cpp")
    file(TOUCH "${empty}")
    get_property(targets DIRECTORY ggml/src PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        if(target MATCHES "^ggml-cpu-(${PINCITE_KERNELS})$")
            install(FILES "$<TARGET_FILE:${target}>" DESTINATION llama_cpp/lib
                RENAME "$<TARGET_FILE_PREFIX:${target}>${target}$<TARGET_FILE_SUFFIX:${target}>")
        elseif(target MATCHES "^ggml-cpu-[a-z0-9]+$")
            set_property(TARGET ${target} PROPERTY SOURCES "${empty}")
        endif()
    endforeach()
endfunction()
cmake_language(DEFER CALL keep_only_wanted_kernels)

# Pincite loads only libllama and ggml.
foreach(option LLAMA_BUILD_COMMON LLAMA_OPENSSL)
    set(${option} OFF CACHE BOOL "" FORCE)
endforeach()

# Keep the build folder's name out of assertion messages.
add_compile_options("-ffile-prefix-map=${CMAKE_SOURCE_DIR}/=")

# The wheel would otherwise carry only the licence of the Python binding.
install(FILES "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE" DESTINATION llama_cpp/lib RENAME LICENSE.llama.cpp)
