/* Points are thrown at a grid, and kept if no other is within one cell's diagonal, the "gap". They
 * leave no empty circle wider than three gaps, so each finds its triangles among its neighbours. */
#include "mesh.h"

#include "../common/support.h"

#include <math.h>
#include <stdlib.h>

enum {
    THROWS = 8,
    GAP_CELLS = 2,   /* how many cells away a point within one gap can be */
    REACH_CELLS = 5, /* and within three */
    MAX_NEIGHBOURS = (2 * REACH_CELLS + 1) * (2 * REACH_CELLS + 1)
};

static const double elements_per_cell = 0.635; /* as measured */

enum kind {
    EMPTY,
    INNER,
    ON_EDGE,
    ON_HOLE
};

/* Too small to hold two points. */
struct cell {
    struct point point;
    enum kind kind;
    int node;
};

struct grid {
    int side; /* in cells */
    double gap;
    struct cell *cells;
    unsigned short random_state[3];
};

static double square(double x)
{
    return x * x;
}

static double distance_squared(struct point a, struct point b)
{
    return square(a.x - b.x) + square(a.y - b.y);
}

double turn(struct point a, struct point b, struct point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Whether p is inside the circle through an anticlockwise triangle. */
static bool is_in_circle(struct point a, struct point b, struct point c, struct point p)
{
    return distance_squared(a, p) * turn(p, b, c) + distance_squared(b, p) * turn(p, c, a) +
               distance_squared(c, p) * turn(p, a, b) >
           0;
}

static int cell_index(const struct grid *grid, double coordinate)
{
    int index = (int)((coordinate + 1) / 2 * grid->side);
    return index < grid->side ? index : grid->side - 1;
}

static struct cell *cell_at(const struct grid *grid, struct point p)
{
    return &grid->cells[cell_index(grid, p.y) * grid->side + cell_index(grid, p.x)];
}

/* Lists the points within `distance`, which are at most `reach` cells away. */
static int find_near(const struct grid *grid, struct point p, double distance, int reach,
                     const struct cell **found)
{
    int count = 0, row = cell_index(grid, p.y), column = cell_index(grid, p.x);
    for (int i = row > reach ? row - reach : 0; i <= row + reach && i < grid->side; i++)
        for (int j = column > reach ? column - reach : 0; j <= column + reach && j < grid->side;
             j++) {
            const struct cell *cell = &grid->cells[i * grid->side + j];
            if (cell->kind != EMPTY && distance_squared(cell->point, p) < square(distance))
                found[count++] = cell;
        }
    return count;
}

static void place(struct grid *grid, struct point p, enum kind kind)
{
    *cell_at(grid, p) = (struct cell){p, kind};
}

/* These are under 1.4 gaps apart, so no other point can come between two of them. */
static int place_boundaries(struct grid *grid)
{
    int on_side = (int)(2 / (1.1 * grid->gap));
    for (int i = 0; i < on_side; i++) {
        double t = -1 + 2.0 * i / on_side;
        place(grid, (struct point){t, -1}, ON_EDGE);
        place(grid, (struct point){1, t}, ON_EDGE);
        place(grid, (struct point){-t, 1}, ON_EDGE);
        place(grid, (struct point){-1, -t}, ON_EDGE);
    }
    int on_hole = (int)(2 * M_PI * HOLE_RADIUS / (1.1 * grid->gap));
    for (int i = 0; i < on_hole; i++) {
        double angle = 2 * M_PI * i / on_hole;
        place(grid, (struct point){HOLE_RADIUS * cos(angle), HOLE_RADIUS * sin(angle)}, ON_HOLE);
    }
    return 4 * on_side + on_hole;
}

/* The last throw is at the cell's centre, which is what bounds the empty circles. */
static void fill_cell(struct grid *grid, int row, int column)
{
    const struct cell *cell = &grid->cells[row * grid->side + column], *near[MAX_NEIGHBOURS];
    for (int i = 1; i <= THROWS && cell->kind == EMPTY; i++) {
        double x = column + (i < THROWS ? erand48(grid->random_state) : 0.5);
        double y = row + (i < THROWS ? erand48(grid->random_state) : 0.5);
        struct point p = {2 * x / grid->side - 1, 2 * y / grid->side - 1};
        if (square(p.x) + square(p.y) > square(HOLE_RADIUS) &&
            !find_near(grid, p, grid->gap, GAP_CELLS, near))
            place(grid, p, INNER);
    }
}

static bool is_element(const struct cell *a, const struct cell *b, const struct cell *c,
                       const struct cell **near, int count)
{
    if (turn(a->point, b->point, c->point) <= 0 ||
        (a->kind == ON_HOLE && b->kind == ON_HOLE && c->kind == ON_HOLE))
        return false;
    for (int i = 0; i < count; i++)
        if (near[i] != a && near[i] != b && near[i] != c &&
            is_in_circle(a->point, b->point, c->point, near[i]->point))
            return false;
    return true;
}

/* Adds the triangles whose lowest node is `a`. Gives false if they are more than `room` in all. */
static bool add_elements(struct mesh *mesh, int room, const struct grid *grid, const struct cell *a)
{
    const struct cell *near[MAX_NEIGHBOURS];
    int count = find_near(grid, a->point, 3 * grid->gap, REACH_CELLS, near);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count && near[i] > a; j++) {
            if (near[j] <= a || !is_element(a, near[i], near[j], near, count))
                continue;
            if (mesh->elements == room)
                return false;
            int *corners = mesh->corners[mesh->elements++];
            corners[0] = a->node;
            corners[1] = near[i]->node;
            corners[2] = near[j]->node;
        }
    return true;
}

/* In the grid's order, so that neighbours are near in memory too. */
static void number_nodes(struct mesh *mesh, struct grid *grid)
{
    struct cell *end = grid->cells + grid->side * grid->side;
    for (struct cell *cell = grid->cells; cell < end; cell++)
        if (cell->kind != EMPTY)
            cell->node = mesh->nodes++;
    mesh->points = zeroed((size_t)mesh->nodes, sizeof *mesh->points);
    mesh->is_fixed = zeroed((size_t)mesh->nodes, sizeof *mesh->is_fixed);
    for (const struct cell *cell = grid->cells; cell < end; cell++)
        if (cell->kind != EMPTY) {
            mesh->points[cell->node] = cell->point;
            mesh->is_fixed[cell->node] = cell->kind == ON_EDGE;
        }
}

/* Euler's formula says how many triangles there must be. */
static void triangulate(struct mesh *mesh, const struct grid *grid, int boundary_nodes)
{
    int expected = 2 * mesh->nodes - boundary_nodes;
    mesh->corners = zeroed((size_t)expected, sizeof *mesh->corners);
    bool fits = true;
    for (int node = 0; node < mesh->nodes && fits; node++) {
        fits = add_elements(mesh, expected, grid, cell_at(grid, mesh->points[node]));
        if (node % 4096 == 0)
            show_progress("joining point %d of %d", node, mesh->nodes);
    }
    if (!fits || mesh->elements != expected)
        fail("the triangles do not cover the plate once; try another size");
}

struct mesh mesh_new(double elements)
{
    int side = (int)ceil(sqrt(elements / elements_per_cell));
    struct grid grid = {side, 2 * M_SQRT2 / side, zeroed((size_t)side * side, sizeof(struct cell))};
    int boundary_nodes = place_boundaries(&grid);
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++)
            fill_cell(&grid, row, column);
        show_progress("placing points, row %d of %d", row, side);
    }
    struct mesh mesh = {0};
    number_nodes(&mesh, &grid);
    triangulate(&mesh, &grid, boundary_nodes);
    free(grid.cells);
    return mesh;
}

void mesh_free(struct mesh *mesh)
{
    free(mesh->points);
    free(mesh->is_fixed);
    free(mesh->corners);
}
