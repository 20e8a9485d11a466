cmake_minimum_required(VERSION 3.20)
project(server CXX)

set(CMAKE_CXX_STANDARD 20)
find_package(Boost 1.80 REQUIRED)
find_package(Threads REQUIRED)

add_executable(server main.cpp session.cpp)
target_link_libraries(server Boost::boost Threads::Threads)
