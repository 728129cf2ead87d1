#include <string>
std::basic_string<unsigned char> bytes;
std::basic_string<wchar_t> wide;
