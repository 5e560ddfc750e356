#include "cli/legacy.h"

#include "cli/prpll_flags.h"

#include <tyto/work.h>

int legacy_main(int argc, char **argv)
{
    if (argc <= 1 && !tyto_is_work_folder(NULL))
        return cli_dispatch(0, argv);
    settings s;
    int status = CLI_OK;
    if (settings_load(&s, prpll_flags_read, argc - 1, argv + 1, &status))
        status = settings_run(&s);
    settings_free(&s);
    return status;
}
