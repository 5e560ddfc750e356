/* The bar of a running test, on a terminal of this program's own. */
#define _GNU_SOURCE
#include "support/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The first drawing of the bar that has an ETA. */
static const char *bar_in(unsigned short columns)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    assert_int_equal(ioctl(screen, TIOCSWINSZ, &(struct winsize){.ws_col = columns}), 0);
    const char *program = TYTO_BINARY_DIR "/tyto";
    test_process process = test_spawn_program(
        NULL, ARGS("sh", "-c", "exec \"$0\" prp 216091 2>\"$1\"", program, ptsname(screen)));
    char bar[512] = "";
    size_t length = 0;
    for (char c = 0; length + 1 < sizeof bar && read(screen, &c, 1) == 1;) {
        if (c == '\r' && strstr(bar, "ETA"))
            break;
        if (c == '\r' || c == '\n')
            length = 0;
        else
            bar[length++] = c;
        bar[length] = '\0';
    }
    test_signal(&process, SIGKILL);
    test_finish(&process);
    close(screen);
    return test_format("%s", bar);
}

static void the_bar_fits_its_terminal(void **state)
{
    (void)state;
    test_set_variable("OCL_ICD_VENDORS", test_folder());
    test_set_variable("OCL_ICD_FILENAMES", NULL);
    test_set_variable("CUDA_VISIBLE_DEVICES", "");
    const char *wide = bar_in(100);
    assert_contains(wide, "M216091 [");
    assert_contains(wide, "us/it, ETA");
    const char *narrow = bar_in(50);
    assert_contains(narrow, "us/it, ETA");
    assert_int_equal(strlen(narrow), 49);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_bar_fits_its_terminal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
