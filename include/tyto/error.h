/* How a call of the library reports a failure: it returns false or NULL and fills one of these. */
#ifndef TYTO_ERROR_H
#define TYTO_ERROR_H

typedef enum tyto_error_kind {
    TYTO_OK,
    TYTO_BAD_INPUT,    /* an argument or an input file is wrong */
    TYTO_NO_DEVICE,    /* no device can do the job */
    TYTO_NO_MEMORY,    /* on the host or on the device */
    TYTO_DEVICE_FAULT, /* the driver failed, or the hardware keeps computing wrongly */
    TYTO_IO,           /* a file could not be read or written */
    TYTO_BUSY          /* another process holds the files */
} tyto_error_kind;

/* Start it zeroed. The first failure is kept; the message is a sentence for the user. */
typedef struct tyto_error {
    tyto_error_kind kind;
    char message[1024];
} tyto_error;

#endif
