#include "solver.h"

#include <math.h>

enum {
    ITERATIONS_BETWEEN_WAITS = 25
};

/* Of the residual, over the first one. */
static const double tolerance = 1e-9;

struct plate {
    int nodes, elements;
    weft_buffer *points, *is_fixed, *corners;
    /* The stiffness matrix. Row i has the blocks from starts[i] up to starts[i + 1]. */
    weft_buffer *blocks, *columns, *starts;
    weft_buffer *u; /* the displacements */
};

static struct plate upload(struct workspace *space, const struct mesh *mesh)
{
    int nodes = mesh->nodes, elements = mesh->elements;
    struct plate plate = {nodes, elements};
    plate.points = new_buffer(space, WEFT_F64, WEFT_SHAPE(nodes, 2), mesh->points);
    plate.is_fixed = new_buffer(space, WEFT_BOOL, WEFT_SHAPE(nodes), mesh->is_fixed);
    plate.corners = new_buffer(space, WEFT_I32, WEFT_SHAPE(elements, 3), mesh->corners);
    plate.u = new_buffer(space, WEFT_F64, WEFT_SHAPE(nodes, 2), NULL);

    /* A block for each node and two for each side, of which Euler's formula gives the number. */
    int64_t blocks = nodes + 2 * ((int64_t)nodes + elements);
    plate.blocks = new_buffer(space, WEFT_F64, WEFT_SHAPE(blocks, 2, 2), NULL);
    plate.columns = new_buffer(space, WEFT_I32, WEFT_SHAPE(blocks), NULL);
    plate.starts = new_buffer(space, WEFT_I64, WEFT_SHAPE(nodes + 1), NULL);
    return plate;
}

/* Gives each of the sorted keys once. */
static weft_buffer *distinct(struct workspace *space, const weft_buffer *keys, weft_shape expected)
{
    weft_buffer *is_first = new_buffer(space, WEFT_BOOL, weft_buffer_shape(keys), NULL);
    weft_buffer *result = new_buffer(space, WEFT_I64, expected, NULL);
    weft_buffer *count = new_buffer(space, WEFT_I64, WEFT_SHAPE(), NULL);
    must(weft_launch(kernel(space, "mark_changes"), is_first, keys));
    must(weft_select(result, count, keys, is_first));
    int64_t found;
    must(weft_read(count, &found, sizeof found));
    if (found != expected.extents[0])
        fail("the matrix has %ld blocks, and the mesh calls for %ld", found, expected.extents[0]);
    return result;
}

static void assemble(struct workspace *space, const struct plate *plate)
{
    int older = space->count;
    weft_shape terms = WEFT_SHAPE(9 * (int64_t)plate->elements);
    weft_shape blocks = weft_buffer_shape(plate->columns);

    weft_buffer *keys = new_buffer(space, WEFT_I64, terms, NULL);
    weft_buffer *sources = new_buffer(space, WEFT_I32, terms, NULL);
    must(weft_launch(kernel(space, "list_blocks"), keys, sources, plate->corners, plate->nodes));
    must(weft_sort_by_key(keys, sources));
    weft_buffer *block_keys = distinct(space, keys, blocks);

    weft_buffer *row_keys = new_buffer(space, WEFT_I64, WEFT_SHAPE(plate->nodes + 1), NULL);
    must(weft_launch(kernel(space, "list_rows"), row_keys, plate->nodes));
    must(weft_lower_bound(plate->starts, block_keys, row_keys));

    weft_buffer *stiffness = new_buffer(space, WEFT_F64, WEFT_SHAPE(plate->elements, 6, 6), NULL);
    weft_buffer *firsts = new_buffer(space, WEFT_I64, blocks, NULL);
    must(weft_launch(kernel(space, "element_matrices"), stiffness, plate->corners, plate->points));
    must(weft_lower_bound(firsts, keys, block_keys));
    must(weft_launch(kernel(space, "assemble"), plate->blocks, plate->columns, firsts, keys,
                     sources, stiffness, plate->nodes));
    free_buffers(space, older);
}

/* The state of conjugate gradients; fem.weft explains the letters. Even the scalars, such as the
 * dot product rz, stay on the device, so an iteration waits for nothing. */
struct descent {
    const struct plate *plate;
    weft_kernel *multiply, *advance, *redirect;
    weft_buffer *preconditioner, *r, *z, *p, *q;
    weft_buffer *rz, *old_rz, *pq;
};

static void multiply(const struct descent *d, const weft_buffer *x)
{
    const struct plate *plate = d->plate;
    must(weft_launch(d->multiply, d->q, x, plate->blocks, plate->columns, plate->starts));
}

static void take_step(struct descent *d)
{
    must(weft_launch(d->advance, d->plate->u, d->r, d->z, d->p, d->q, d->preconditioner, d->rz,
                     d->pq));
    weft_buffer *spare = d->old_rz;
    d->old_rz = d->rz;
    d->rz = spare;
    must(weft_dot(d->rz, d->r, d->z));
    must(weft_launch(d->redirect, d->p, d->z, d->rz, d->old_rz));
}

static void iterate(struct descent *d)
{
    multiply(d, d->p);
    must(weft_dot(d->pq, d->p, d->q));
    take_step(d);
}

static struct descent start_descent(struct workspace *space, const struct plate *plate)
{
    struct descent d = {plate, kernel(space, "multiply"), kernel(space, "advance"),
                        kernel(space, "redirect")};
    weft_shape vector = weft_buffer_shape(plate->u);
    d.preconditioner = new_buffer(space, WEFT_F64, WEFT_SHAPE(plate->nodes, 2, 2), NULL);
    d.r = new_buffer(space, WEFT_F64, vector, NULL);
    d.z = new_buffer(space, WEFT_F64, vector, NULL);
    d.p = new_buffer(space, WEFT_F64, vector, NULL);
    d.q = new_buffer(space, WEFT_F64, vector, NULL);
    d.rz = new_buffer(space, WEFT_F64, WEFT_SHAPE(), &(double){1});
    d.pq = new_buffer(space, WEFT_F64, WEFT_SHAPE(), &(double){1});
    d.old_rz = new_buffer(space, WEFT_F64, WEFT_SHAPE(), NULL);
    must(weft_launch(kernel(space, "constrain"), plate->u, d.preconditioner, plate->is_fixed,
                     plate->points, plate->blocks, plate->columns, plate->starts, HOLE_RADIUS));
    /* The only load is the pull of the fixed nodes. With r and p zero, a step of 1 makes that the
     * residual, and gives the first direction. */
    multiply(&d, plate->u);
    take_step(&d);
    return d;
}

static double residual(const struct descent *d)
{
    double rz;
    must(weft_read(d->rz, &rz, sizeof rz));
    return sqrt(rz);
}

static void descend(struct workspace *space, const struct plate *plate, struct solution *solution)
{
    struct descent d = start_descent(space, plate);
    double first = residual(&d);
    /* This one may compile kernels, so it is not timed. */
    iterate(&d);
    must(weft_wait(space->device));
    double left, start = seconds_now();
    int timed = 0;
    do {
        for (int i = 0; i < ITERATIONS_BETWEEN_WAITS; i++, timed++)
            iterate(&d);
        left = residual(&d) / first;
        show_progress("iteration %d, residual %.1e, until %.0e", timed + 1, left, tolerance);
        if (isnan(left) || timed > 1000 + 100 * sqrt(plate->nodes))
            fail("no convergence: the residual is %.1e after %d iterations", left, timed + 1);
    } while (left > tolerance);
    solution->seconds_each = (seconds_now() - start) / timed;
    solution->iterations = timed + 1;
}

static void evaluate(struct workspace *space, const struct plate *plate, struct solution *solution)
{
    weft_buffer *von_mises = new_buffer(space, WEFT_F64, WEFT_SHAPE(plate->elements), NULL);
    weft_buffer *shares = new_buffer(space, WEFT_F64, WEFT_SHAPE(4, plate->elements), NULL);
    weft_buffer *totals = new_buffer(space, WEFT_F64, WEFT_SHAPE(4), NULL);
    must(weft_launch(kernel(space, "evaluate"), von_mises, shares, plate->u, plate->corners,
                     plate->points, HOLE_RADIUS));
    must(weft_reduce_axis(totals, shares, 1, WEFT_SUM));

    double integrals[4];
    must(weft_read(totals, integrals, sizeof integrals));
    solution->displacement_error = sqrt(integrals[0] / integrals[1]);
    solution->stress_error = sqrt(integrals[2] / integrals[3]);
    solution->von_mises = zeroed((size_t)plate->elements, sizeof(double));
    must(weft_read(von_mises, solution->von_mises, weft_buffer_bytes(von_mises)));
}

struct solution solve(struct workspace *space, const struct mesh *mesh)
{
    int older = space->count;
    struct solution solution;
    struct plate plate = upload(space, mesh);
    assemble(space, &plate);
    descend(space, &plate, &solution);
    evaluate(space, &plate, &solution);
    free_buffers(space, older);
    return solution;
}
