/* OpenBLAS, with as many threads as OpenMP. It reads its settings as it is loaded, so it is loaded
 * here and not linked. BENCH_OPENBLAS may name the library, which may be the one in SciPy's wheel.
 */
#include "../products.h"
#include "platform.h"

#include <dlfcn.h>
#include <math.h>
#include <omp.h>
#include <strings.h>

enum {
    ROW_MAJOR = 101,
    AS_STORED = 111,
    TRANSPOSED = 112,
    MAX_ORDER = 32, /* of a matrix to invert */
    WORK_FLOATS = 64 * MAX_ORDER,
    TRIALS = 3,
    TRIAL_MATRICES = 1 << 15
};

static void (*sgemm)(int, int, int, int, int, int, float, const float *, int, const float *, int,
                     float, float *, int);
static void (*dgemm)(int, int, int, int, int, int, double, const double *, int, const double *, int,
                     double, double *, int);
static void (*sgetrf)(const int *, const int *, float *, const int *, int *, int *);
static void (*sgetri)(const int *, float *, const int *, const int *, float *, const int *, int *);
static void (*set_threads)(int);
static char description[200];
static int inverting_threads;

static _Noreturn void fail(const char *what, const char *detail)
{
    fprintf(stderr, "peer: %s: %s\n", what, detail);
    exit(EXIT_FAILURE);
}

static void *load(void)
{
    const char *path = getenv("BENCH_OPENBLAS");
    void *library = dlopen(path && *path ? path : "libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        fail("install OpenBLAS, or set BENCH_OPENBLAS to its path", dlerror());
    return library;
}

static void *find(void *library, const char *name)
{
    char prefixed[64];
    snprintf(prefixed, sizeof prefixed, "scipy_%s", name);
    void *function = dlsym(library, name);
    if (!function && !(function = dlsym(library, prefixed)))
        fail("this OpenBLAS lacks a function with 32-bit integers", name);
    return function;
}

static const char *ask(void *library, const char *name)
{
    return ((const char *(*)(void))find(library, name))();
}

/* The core types that use this processor's widest vectors, or NULL if any will do. */
static const char *const *fit_cores(void)
{
#ifdef __x86_64__
    static const char *const avx512[] = {"SkylakeX", "Cooperlake", "SapphireRapids", NULL};
    static const char *const avx2[] = {"Haswell", "Zen", NULL};
    if (__builtin_cpu_supports("avx512vl"))
        return avx512;
    if (__builtin_cpu_supports("avx2"))
        return avx2;
#endif
    return NULL;
}

static bool has_fit_core(void *library)
{
    const char *const *core = fit_cores();
    while (core && *core && strcasecmp(*core, ask(library, "openblas_get_corename")) != 0)
        core++;
    return !core || *core;
}

/* On a processor newer than itself, OpenBLAS falls back to kernels several times slower. */
static void *load_with_fit_core(void)
{
    void *library = load();
    if (has_fit_core(library) || getenv("OPENBLAS_CORETYPE"))
        return library;
    dlclose(library);
    setenv("OPENBLAS_CORETYPE", fit_cores()[0], true);
    library = load();
    if (!has_fit_core(library))
        fail("OpenBLAS keeps to a slow core type", ask(library, "openblas_get_corename"));
    return library;
}

void peer_open(const char *device_name)
{
    (void)device_name;
    /* Its threads then spin for 2^24 cycles: long enough to last from one call to the next, and
     * short enough to wait out before Weft's turn. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "24", false);
    void *library = load_with_fit_core();
    sgemm = find(library, "cblas_sgemm");
    dgemm = find(library, "cblas_dgemm");
    sgetrf = find(library, "sgetrf_");
    sgetri = find(library, "sgetri_");
    set_threads = find(library, "openblas_set_num_threads");
    set_threads(omp_get_max_threads());
    int threads = ((int (*)(void))find(library, "openblas_get_num_threads"))();
    if (threads != omp_get_max_threads())
        fail("OpenBLAS cannot use as many threads as Weft", ask(library, "openblas_get_config"));
    snprintf(description, sizeof description, "OpenBLAS: core type %s, %d threads (%s)",
             ask(library, "openblas_get_corename"), threads, ask(library, "openblas_get_config"));
}

const char *peer_describe(void)
{
    return description;
}

static void multiply_one(const struct product *x, long index)
{
    int a_form = x->a_is_transposed ? TRANSPOSED : AS_STORED;
    int b_form = x->b_is_transposed ? TRANSPOSED : AS_STORED;
    long a = index * x->m * x->p, b = index * x->p * x->n, c = index * x->m * x->n;
    if (x->is_double)
        dgemm(ROW_MAJOR, a_form, b_form, x->m, x->n, x->p, 1, (const double *)x->a + a, x->a_width,
              (const double *)x->b + b, x->b_width, x->beta, (double *)x->c + c, x->n);
    else
        sgemm(ROW_MAJOR, a_form, b_form, x->m, x->n, x->p, 1, (const float *)x->a + a, x->a_width,
              (const float *)x->b + b, x->b_width, (float)x->beta, (float *)x->c + c, x->n);
}

/* A batch is quickest with whole products shared out, each on one thread. */
static void multiply(struct product product)
{
    if (product.count == 1) {
        multiply_one(&product, 0);
        return;
    }
    set_threads(1);
#pragma omp parallel for
    for (long i = 0; i < product.count; i++)
        multiply_one(&product, i);
    set_threads(omp_get_max_threads());
}

/* LAPACK works in place. It is column-major, and a transpose's inverse is the inverse's transpose.
 */
static void invert(float *out, const float *in, int n)
{
    int pivots[MAX_ORDER], info;
    float work[WORK_FLOATS];
    memcpy(out, in, (size_t)n * n * sizeof *out);
    sgetrf(&n, &n, out, &n, pivots, &info);
    if (!info)
        sgetri(&n, out, &n, pivots, work, &(int){WORK_FLOATS}, &info);
    if (info)
        fail("LAPACK", "a matrix is singular");
}

static void invert_first(const struct peer_arg *args, long count)
{
    int n = (int)args[0].extents[1];
    set_threads(1);
#pragma omp parallel for num_threads(inverting_threads)
    for (long e = 0; e < count; e++)
        invert((float *)args[0].data + e * n * n, (const float *)args[1].data + e * n * n, n);
    set_threads(omp_get_max_threads());
}

__typeof__(peer_run) peer_prepare_inverses, peer_run_inverses;

/* Every call takes one lock of OpenBLAS's, so more threads can be far slower than fewer. */
void peer_prepare_inverses(const struct peer_arg *args)
{
    long count = args[0].extents[0] < TRIAL_MATRICES ? args[0].extents[0] : TRIAL_MATRICES;
    double best_seconds = INFINITY;
    int best_threads = 1;
    for (int trial = 0; trial < TRIALS; trial++)
        for (inverting_threads = omp_get_max_threads(); inverting_threads; inverting_threads /= 2) {
            double start = omp_get_wtime();
            invert_first(args, count);
            double seconds = omp_get_wtime() - start;
            if (seconds < best_seconds) {
                best_seconds = seconds;
                best_threads = inverting_threads;
            }
        }
    inverting_threads = best_threads;
}

void peer_run_inverses(const struct peer_arg *args)
{
    invert_first(args, args[0].extents[0]);
}
