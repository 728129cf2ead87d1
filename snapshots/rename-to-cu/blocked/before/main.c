void start(void);
int main(void) { start(); }
