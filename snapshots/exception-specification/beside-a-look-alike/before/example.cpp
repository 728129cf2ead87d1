int parse(const char* text) throw(SyntaxError);

void quiet() throw();
void fail() { throw(1); }
