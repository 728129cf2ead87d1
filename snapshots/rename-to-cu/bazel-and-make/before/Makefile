app: gpu/relaunch.o gpu/launch.o
