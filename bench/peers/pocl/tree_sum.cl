__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void tree_sum(global float *restrict sums, global const float *restrict x, int n)
{
    local float partial[256];
    int item = get_local_id(0);
    int i = get_global_id(0);
    partial[item] = i < n ? x[i] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = 128; stride > 0; stride /= 2) {
        if (item < stride)
            partial[item] += partial[item + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item == 0)
        sums[get_group_id(0)] = partial[0];
}
