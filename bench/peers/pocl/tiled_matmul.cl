__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void tiled_matmul(global float *restrict c, global const float *restrict a,
                         global const float *restrict b, int m, int n, int p)
{
    local float a_tile[16][16];
    local float b_tile[16][16];
    int i = get_global_id(1), j = get_global_id(0);
    int y = get_local_id(1), x = get_local_id(0);
    float sum = 0;
    for (int start = 0; start < p; start += 16) {
        a_tile[y][x] = i < m && start + x < p ? a[i * p + start + x] : 0.0f;
        b_tile[y][x] = start + y < p && j < n ? b[(start + y) * n + j] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < m && j < n)
        c[i * n + j] = sum;
}
