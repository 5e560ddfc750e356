/* A card's power meter, through NVML, the library behind nvidia-smi. */
#include "base/text.h"
#include "gpu/driver.h"
#include "gpu/survey.h"

typedef struct nvml_device nvml_device;

/* Each call returns 0 for success. */
static struct nvml_api {
    int (*start)(void);
    int (*find_by_uuid)(const char *uuid, nvml_device **device);
    int (*find_by_pci)(const char *address, nvml_device **device);
    int (*milliwatts)(nvml_device *device, unsigned *value);
    int (*millijoules)(nvml_device *device, unsigned long long *value);
} nvml;

static bool start_nvml(void)
{
    static const char *const names[] = {
#ifdef _WIN32
        "nvml.dll",
#else
        "libnvidia-ml.so.1",
#endif
        NULL};
    static const driver_symbol symbols[] = {
        {"nvmlInit_v2", offsetof(struct nvml_api, start)},
        {"nvmlDeviceGetHandleByUUID", offsetof(struct nvml_api, find_by_uuid)},
        {"nvmlDeviceGetHandleByPciBusId_v2", offsetof(struct nvml_api, find_by_pci)},
        {"nvmlDeviceGetPowerUsage", offsetof(struct nvml_api, milliwatts)},
        {"nvmlDeviceGetTotalEnergyConsumption", offsetof(struct nvml_api, millijoules)},
        {0}};
    static bool started;
    os_mutex_lock(os_global_mutex());
    if (!started) {
        os_library *library = driver_load(names);
        started = library && !driver_bind(library, symbols, &nvml) && nvml.start() == 0;
    }
    bool ok = started;
    os_mutex_unlock(os_global_mutex());
    return ok;
}

static bool find_device(const char *selector, nvml_device **device)
{
    char name[48];
    if (pci_normalise(selector, name))
        return nvml.find_by_pci(name, device) == 0;
    (void)snprintf(name, sizeof name, "%s%s", text_starts_with(selector, "GPU-") ? "" : "GPU-",
                   selector);
    return nvml.find_by_uuid(name, device) == 0;
}

bool tyto_device_power(const char *selector, tyto_power *power)
{
    nvml_device *device = NULL;
    unsigned milliwatts = 0;
    unsigned long long millijoules = 0;
    if (!start_nvml() || !find_device(selector, &device) || nvml.milliwatts(device, &milliwatts))
        return false;
    power->watts = milliwatts / 1e3;
    power->joules = nvml.millijoules(device, &millijoules) == 0 ? (double)millijoules / 1e3 : -1;
    return true;
}
