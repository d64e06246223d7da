cmake_minimum_required(VERSION 3.16)
project(smithy CXX)

find_package(townsfolk 0.1 REQUIRED)

add_executable(smithy main.cpp)
target_compile_features(smithy PRIVATE cxx_std_17)
target_link_libraries(smithy PRIVATE townsfolk::static)
