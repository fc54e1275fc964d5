# Read just after llama.cpp's project() call, so these settings beat those that llama-cpp-python forces.
# Pincite loads only libllama and ggml.
foreach(option LLAMA_BUILD_COMMON LLAMA_OPENSSL)
    set(${option} OFF CACHE BOOL "" FORCE)
endforeach()
