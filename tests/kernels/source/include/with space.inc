#ifndef UNIT
#define UNIT 2
#endif
