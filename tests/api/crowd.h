/* Sixteen threads on one device. Criterion cannot start under ThreadSanitizer, so these assert
 * nothing: each tells whether all went right, and prints what did not. No device is open before. */
#ifndef WEFT_TESTS_API_CROWD_H
#define WEFT_TESTS_API_CROWD_H

#include <stdbool.h>

bool crowd_opens_devices(void);
bool crowd_does_everything(void);
bool crowd_learns_of_faults(void);
bool crowd_frees_in_any_order(void);

#endif
