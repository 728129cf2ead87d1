#define WIDTH 4
#include "counted.h"
#include "divided.h"
#include "generic.h"
#include "shared.h"
#include "taken.h"
#include "tuned.h"
#include "undone.h"

int main() {
  zero(&launches);
  count();
}
