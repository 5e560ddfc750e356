#include "base/error.h"
#include "base/os.h"
#include "cli/cli.h"
#include "cli/legacy.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    bool legacy = argc <= 1 || (argv[1][0] == '-' && argv[1][1] != '-');
    int status = legacy ? legacy_main(argc, argv) : cli_dispatch(argc - 1, argv + 1);
    /* A result that never reached its file or pipe is a failure. */
    if (fflush(stdout) != 0 || ferror(stdout)) {
        tyto_error err = {0};
        fail_io(&err, "write", "the standard output");
        return cli_fail(&err);
    }
    /* A stop may have left a compiler running, which the libraries' exit handlers would upset. */
    if (os_stop_requested())
        _Exit(status);
    return status;
}
