int run() { return 0; }
