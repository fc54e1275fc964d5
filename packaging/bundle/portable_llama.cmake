# Read just after llama.cpp's project() call, so these settings beat those that llama-cpp-python forces.

# Each instruction set is named, because with SOURCE_DATE_EPOCH set they all default to off.
# install.sh checks the processor for the same list.
foreach(option GGML_SSE42 GGML_AVX GGML_AVX2 GGML_BMI2 GGML_FMA GGML_F16C)
    set(${option} ON CACHE BOOL "" FORCE)
endforeach()
set(GGML_NATIVE OFF CACHE BOOL "" FORCE)

# Pincite loads only libllama and ggml.
foreach(option LLAMA_BUILD_COMMON LLAMA_OPENSSL)
    set(${option} OFF CACHE BOOL "" FORCE)
endforeach()

# Keep the build folder's name out of assertion messages.
add_compile_options("-ffile-prefix-map=${CMAKE_SOURCE_DIR}/=")

# The wheel would otherwise carry only the licence of the Python binding.
install(FILES "${CMAKE_CURRENT_SOURCE_DIR}/LICENSE" DESTINATION llama_cpp/lib RENAME LICENSE.llama.cpp)
