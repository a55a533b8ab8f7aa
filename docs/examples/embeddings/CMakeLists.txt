cmake_minimum_required(VERSION 3.20)
project(Embeddings CXX)

set(MODEL "" CACHE FILEPATH "The model.onnx of all-MiniLM-L6-v2")

find_package(Ingot REQUIRED)
ingot_add_model(minilm ${MODEL} DIMS batch_size=1 sequence_length=1:256)

add_executable(embed embed.cpp)
target_compile_features(embed PRIVATE cxx_std_17)
target_link_libraries(embed PRIVATE minilm)
