__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void histogram(global int *restrict counts, global const uchar *restrict x, int n)
{
    local int bins[256];
    int item = get_local_id(0);
    bins[item] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int first = get_group_id(0) * 256 * 64 + item;
    for (int k = 0; k < 64; k++) {
        int i = first + k * 256;
        if (i < n)
            atomic_inc(&bins[x[i]]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&counts[item], bins[item]);
}
