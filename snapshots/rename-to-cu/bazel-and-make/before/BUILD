cc_binary(name = "whole", srcs = ["whole.cc", "launch.cc"], data = ["//gpu:launch.cc"])
