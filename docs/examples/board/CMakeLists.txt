cmake_minimum_required(VERSION 3.20)
project(Board C)

set(MODEL "" CACHE FILEPATH "MLPerf Tiny's int8 ResNet-8")

find_package(Ingot REQUIRED)
ingot_add_model(net ${MODEL} DIMS input_1_int8.0=1)

add_executable(classify classify.c)
target_link_libraries(classify PRIVATE net)
