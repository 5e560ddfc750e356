/* The .cl files under src/, which the build embeds. */
#ifndef TYTO_GPU_KERNEL_FILES_H
#define TYTO_GPU_KERNEL_FILES_H

typedef struct kernel_file {
    const char *path; /* under src/ */
    const char *text;
} kernel_file;

/* Ends with a NULL path. */
extern const kernel_file kernel_files[];

#endif
