void relaunch() {}
