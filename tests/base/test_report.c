#include "base/report.h"
#include "support/support.h"

#include <math.h>
#include <nettle/base64.h>
#include <png.h>
#include <string.h>

static const char *finish(report *page)
{
    tyto_error err = {0};
    const char *path = test_path(test_folder(), "page.html");
    assert_ok(report_write(page, path, &err), &err);
    return test_read(path, NULL);
}

static void text_stays_text(void **state)
{
    (void)state;
    const char *odd = "<b a=\"&'>";
    report page;
    report_begin(&page, odd);
    report_heading(&page, odd);
    report_paragraph(&page, "%s", odd);
    report_table_begin(&page, ARGS(odd));
    report_row(&page);
    report_cell(&page, "%s", odd);
    report_table_end(&page);
    report_figure(&page, &(report_plot){.caption = odd,
                                        .x.label = odd,
                                        .y.label = odd,
                                        .series = &(report_series){.label = odd},
                                        .series_count = 1});
    const char *html = finish(&page);
    assert_null(strstr(html, "<b a"));
    assert_null(strstr(html, "nan"));
    assert_contains(html, "<td>&#60;b a=&#34;&#38;&#39;&#62;</td>");
}

static void a_map_starts_at_the_bottom(void **state)
{
    (void)state;
    const float values[] = {-1, NAN, 0, 1};
    report_map map = {.values = values, .width = 2, .height = 2, .diverging = true};
    report page;
    report_begin(&page, "map");
    report_figure(&page, &(report_plot){.map = &map});
    const char *data = strstr(finish(&page), "base64,");
    assert_non_null(data);
    data += strlen("base64,");

    uint8_t png[512];
    size_t size = 0;
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    assert_true(strcspn(data, "\"") < sizeof png);
    assert_true(base64_decode_update(&decoder, &size, png, strcspn(data, "\""), data));
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, png, size));
    uint8_t pixels[4][4];
    assert_int_equal(PNG_IMAGE_SIZE(image), sizeof pixels);
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    assert_true(pixels[1][0] > pixels[1][2]); /* top right: red */
    assert_true(pixels[2][0] < pixels[2][2]); /* bottom left: blue */
    assert_int_equal(pixels[3][3], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(text_stays_text),
                                       cmocka_unit_test(a_map_starts_at_the_bottom)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
