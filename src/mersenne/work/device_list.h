/* The devices that one --device names: one, several with commas between, or "all". */
#ifndef TYTO_WORK_DEVICE_LIST_H
#define TYTO_WORK_DEVICE_LIST_H

#include <tyto/device.h>

typedef struct device_list {
    size_t count;
    char names[TYTO_MAX_DEVICES][128]; /* an empty one is the default device */
} device_list;

bool device_list_read(const char *devices, device_list *list, tyto_error *err);

#endif
