/* Preloaded into a rank, this prints a letter for each call that shapes a step, in their order. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <weft/weft.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static char letters[4096];

static void note(char letter)
{
    size_t count = strlen(letters);
    if (count + 1 < sizeof letters)
        letters[count] = letter;
}

weft_status weft_launch_args(weft_kernel *kernel, const weft_shape *range, const weft_arg *args,
                             int count)
{
    const char *output = weft_kernel_param(kernel, 0)->name;
    if (!strcmp(output, "face"))
        note('F');
    if (!strcmp(output, "next"))
        note('B');
    return NEXT(weft_launch_args)(kernel, range, args, count);
}

weft_status weft_wait(weft_device *device)
{
    note('|');
    return NEXT(weft_wait)(device);
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    note('s');
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Testall(int count, MPI_Request array_of_requests[], int *flag,
                MPI_Status array_of_statuses[])
{
    note('t');
    return PMPI_Testall(count, array_of_requests, flag, array_of_statuses);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status *array_of_statuses)
{
    note('w');
    return PMPI_Waitall(count, array_of_requests, array_of_statuses);
}

int MPI_Finalize(void)
{
    printf("calls: %s\n", letters);
    return PMPI_Finalize();
}
