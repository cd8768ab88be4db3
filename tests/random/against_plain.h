/* Runs scheduled programs as the environment says and with WEFT_OPTIMIZE=0, and compares them. */
#ifndef TESTS_RANDOM_AGAINST_PLAIN_H
#define TESTS_RANDOM_AGAINST_PLAIN_H

/* Prints a line that starts "passed: " or "skipped: " for each file. Stops at the first that fails,
 * since the device may be of no more use. Gives the exit status. */
int run_against_plain(char **paths, int count);

#endif
