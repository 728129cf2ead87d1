project(ops CXX)
add_executable(ops
  "${CMAKE_CURRENT_SOURCE_DIR}/src/ops.cc"  # The program.
  src/leader.cu)
install(FILES include/ops/ops.h DESTINATION include/ops)
