class Kettle {
  int Kettle::litres() const;
};

class Stove {
  friend int Kettle::litres() const;
};
int Kettle::litres() const { return 1; }
