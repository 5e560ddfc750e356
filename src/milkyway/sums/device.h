/* The sums on a device with double precision. */
#ifndef TYTO_MILKYWAY_DEVICE_H
#define TYTO_MILKYWAY_DEVICE_H

#include "gpu/gpu.h"
#include "milkyway/sums/batch.h"

typedef struct mw_device mw_device;

enum { MW_INTEGRAL_KERNEL, MW_STAR_KERNEL, MW_ADD_KERNEL, MW_KERNELS };

gpu_source mw_device_source(int kernel, uint32_t threads);
gpu_needs mw_device_needs(const mw_tables *tables);

/* Takes over `g`, even if it fails. `cost` is that of the work to come, which decides how long
 * tuning may take. Kernels are used only once they have agreed with the host. */
mw_device *mw_device_new(gpu *g, const mw_tables *tables, double cost, tyto_error *err);
void mw_device_free(mw_device *device);
const char *mw_device_name(const mw_device *device);
bool mw_device_run(mw_device *device, const mw_batch *batch, tyto_error *err);

#endif
