auto is_small = std::bind2nd(std::less<int>(), 7);

int bind1st(int, int);
int own = bind1st(1, 2);
