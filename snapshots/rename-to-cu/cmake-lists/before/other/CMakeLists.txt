add_library(d run.cpp ../app/run.cpp)
