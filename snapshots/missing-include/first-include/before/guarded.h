/* A file about names. */
#ifndef GUARDED_H
#define GUARDED_H
// Empty by default.
extern std::string name;
#endif
