namespace lib {
#include "body.inc"
}
