/* Sixteen threads on one device. .ci/threads runs the same under ThreadSanitizer. */
#include "crowd.h"

#include <criterion/criterion.h>

TestSuite(threads, .timeout = 900);

Test(threads, open_devices_at_once)
{
    cr_assert(crowd_opens_devices());
}

Test(threads, do_a_bit_of_everything)
{
    cr_assert(crowd_does_everything());
}

Test(threads, each_learn_of_their_kernels_faults)
{
    cr_assert(crowd_learns_of_faults());
}

Test(threads, free_handles_in_any_order)
{
    cr_assert(crowd_frees_in_any_order());
}
