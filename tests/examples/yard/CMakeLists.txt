# One small scene, written twice. Run both programs in the build folder.
cmake_minimum_required(VERSION 3.25)
project(yard CXX)

find_package(meshc 1 REQUIRED COMPONENTS runtime)
add_executable(with_meshc with_meshc.cpp)
target_link_libraries(with_meshc PRIVATE meshc::runtime)
meshc_add_packs(art SOURCES data/ground.x data/knight.x data/sword.x data/glass.x OUTPUT_DIR data OPTIONS --strict)

add_executable(with_d3dx with_d3dx.cpp)
target_compile_features(with_d3dx PRIVATE cxx_std_17)
target_link_libraries(with_d3dx PRIVATE d3d9 d3dx9)
file(COPY data DESTINATION .)
