__attribute__((reqd_work_group_size(32, 8, 1)))
kernel void tiled_transpose(global float *restrict out, global const float *restrict in, int m, int n)
{
    local float tile[32][33];
    int y = get_local_id(1), x = get_local_id(0);
    int top = get_group_id(1) * 32;
    int left = get_group_id(0) * 32;
    for (int k = 0; k < 32; k += 8)
        if (top + y + k < m && left + x < n)
            tile[y + k][x] = in[(top + y + k) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; k += 8)
        if (left + y + k < n && top + x < m)
            out[(left + y + k) * m + top + x] = tile[x][y + k];
}
