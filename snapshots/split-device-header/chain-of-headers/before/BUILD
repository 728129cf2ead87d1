cc_library(
    name = "sum",
    hdrs = [
        "kernels.cuh",
        "sum.h",
    ],
)

cc_binary(name = "main", srcs = ["main.cc"], deps = [":sum"])
