inline std::vector<int> none() { return {}; }
