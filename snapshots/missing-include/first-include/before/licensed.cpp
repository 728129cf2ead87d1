// Licensed under the MIT licence.

/// The largest.
int top() { return std::numeric_limits<int>::max(); }
