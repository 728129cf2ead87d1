int twice(register int n) { return 2 * n; }

register long top asm("rsp");
