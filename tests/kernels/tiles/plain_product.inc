// Takes `times` the product away from c, by plain loops, so that a right result leaves zeros. A
// case starts c as NaN or -1, so it fails if either side does not run.
@kernel void subtract_product<C, T>(C c[m, n], const T a[m, p], const T b[p, n], int times)
    @ndrange(m, n)
{
    auto [i, j] = @index(global);
    @accum(T) sum = 0;
    for (long k = 0; k < p; k++)
        sum += a[i, k] * b[k, j];
    c[i, j] -= times * sum;
}
