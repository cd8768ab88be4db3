/* Building, loading and launching kernels. */
#ifndef WEFT_BACKENDS_OPENCL_PROGRAM_H
#define WEFT_BACKENDS_OPENCL_PROGRAM_H

#include "backends/opencl/device.h"

/* As in struct backend. */
weft_status opencl_identify_build(struct backend_device *device, const struct plan *plan,
                                  struct text *out);
weft_status opencl_build(struct backend_device *device, const struct plan *plan, const char *source,
                         struct binary *out);
weft_status opencl_load(struct backend_device *device, const struct plan *plan,
                        const struct ir_kernel *kernel, const struct binary *binary,
                        struct backend_program **out);
void opencl_unload(struct backend_device *device, struct backend_program *program);

struct handles opencl_program_handles(struct backend_program *program);
cl_int opencl_enqueue(cl_command_queue queue, struct backend_program *program,
                      const struct plan *plan, const struct address *buffers,
                      const struct dispatch *dispatch);
/* Fails, with both numbers, if a limit on this kernel's groups explains why a launch gave `result`.
 */
weft_status opencl_explain_refusal(const struct backend_program *program, const struct plan *plan,
                                   cl_int result);

#endif
