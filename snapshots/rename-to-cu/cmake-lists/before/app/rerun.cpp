int rerun() { return 0; }
