project(demo LANGUAGES CXX)  # CUDA comes later.
set(APP_DIR ${PROJECT_SOURCE_DIR}/app)
# app/run.cpp is the program.
#[[ add_executable(old app/run.cpp) ]]
add_executable(a app/run.cpp app/rerun.cpp other/run.cpp app/run.cpp.in)
add_executable(b "${APP_DIR}/run.cpp" ${CMAKE_CURRENT_BINARY_DIR}/app/run.cpp)
set(SOURCES "other/run.cpp;./app/run.cpp")
target_sources(b PRIVATE $<$<BOOL:${GPU}>:${CMAKE_CURRENT_SOURCE_DIR}/app/run.cpp>)
set_source_files_properties(app/run.cpp PROPERTIES COMPILE_DEFINITIONS FAST)
file(GLOB SOME CONFIGURE_DEPENDS app/*.cpp)
file(GLOB_RECURSE ALL *.cpp *.cu)
