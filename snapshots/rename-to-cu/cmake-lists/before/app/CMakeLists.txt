add_library(c run.cpp)
