cmake_minimum_required(VERSION 3.25)
project(game CXX)

find_package(meshc 1 REQUIRED COMPONENTS runtime)
add_executable(game main.cpp)
target_link_libraries(game PRIVATE meshc::runtime)
meshc_add_packs(art SOURCES gem.mqo OPTIONS --scale 0.01 --strict)
