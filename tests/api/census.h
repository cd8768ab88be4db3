/* What the process holds, as the C library and Linux count it. */
#ifndef WEFT_TESTS_API_CENSUS_H
#define WEFT_TESTS_API_CENSUS_H

struct census {
    long heap_bytes, resident_bytes, descriptors, threads, mappings;
};

struct census census_take(void);
/* The entries of a folder. */
long count_files(const char *folder);

#endif
