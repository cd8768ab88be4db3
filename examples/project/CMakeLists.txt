cmake_minimum_required(VERSION 3.20)
project(matmul C)

find_package(Weft 0.1 REQUIRED)

add_executable(matmul main.c)
weft_add_header(matmul matmul.weft CPU_CODE LAUNCHERS "matmul=matmul<float>")
