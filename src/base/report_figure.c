/* A figure is inline SVG. A map in it is a PNG in a data address, with one pixel for each value. */
#include "base/report.h"

#include <math.h>
#include <nettle/base64.h>
#include <png.h>
#include <stdlib.h>

/* The drawing, the frame of its axes, and the colour bar. */
enum { WIDTH = 620, HEIGHT = 380, LEFT = 84, TOP = 12, RIGHT = 524, BOTTOM = 332 };
enum { BAR_LEFT = 534, BAR_RIGHT = 548, STOPS = 5, MOST_TICKS = 12 };

static const char *colour_name(int colour)
{
    static const char *const names[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                        "#e69f00", "#56b4e9", "#000000", "#882255"};
    return colour > 0 ? names[(colour - 1) % 8] : "#a9b0b8";
}

static void widen(report_axis *axis, double value)
{
    if (isfinite(value)) {
        axis->min = fmin(axis->min, value);
        axis->max = fmax(axis->max, value);
    }
}

/* Gives an axis that was widened over its data a margin, and a length if it has none. */
static report_axis settle(report_axis axis, double margin)
{
    if (axis.min > axis.max)
        axis.min = axis.max = 0;
    double pad = axis.max > axis.min ? margin * (axis.max - axis.min) : fmax(1, fabs(axis.max) / 8);
    return (report_axis){axis.label, axis.min - pad, axis.max + pad};
}

static report_axis series_axis(const report_plot *plot, bool vertical)
{
    report_axis axis = vertical ? plot->y : plot->x;
    if (axis.min != axis.max)
        return axis;
    axis = (report_axis){axis.label, INFINITY, -INFINITY};
    for (size_t s = 0; s < plot->series_count; s++) {
        for (size_t i = 0; i < plot->series[s].count; i++)
            widen(&axis, vertical ? plot->series[s].y[i] : plot->series[s].x[i]);
    }
    return settle(axis, 0.03);
}

static report_axis map_scale(const report_map *map)
{
    if (map->scale.min != map->scale.max)
        return map->scale;
    report_axis axis = {map->scale.label, INFINITY, -INFINITY};
    for (size_t i = 0; i < map->width * map->height; i++)
        widen(&axis, map->values[i]);
    return settle(axis, 0);
}

static double place(const report_axis *axis, double value, double from, double to)
{
    return from + (to - from) * (value - axis->min) / (axis->max - axis->min);
}

static void shade(bool diverging, double share, unsigned char rgba[4])
{
    static const unsigned char stops[2][STOPS][3] = {
        {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}},
        {{5, 82, 160}, {126, 178, 214}, {247, 247, 247}, {240, 150, 118}, {178, 24, 43}}};
    double at = fmin(fmax(share, 0), 1) * (STOPS - 1);
    int low = (int)fmin(at, STOPS - 2);
    for (int c = 0; c < 3; c++) {
        double from = stops[diverging][low][c];
        rgba[c] = (unsigned char)lround(from + (at - low) * (stops[diverging][low + 1][c] - from));
    }
    rgba[3] = isnan(share) ? 0 : 255;
}

static void add_image(report *page, const report_map *map, int left, int right)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)map->width,
                       .height = (png_uint_32)map->height,
                       .format = PNG_FORMAT_RGBA};
    size_t count = map->width * map->height;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    unsigned char *pixels = malloc(4 * count + size);
    for (size_t i = 0; pixels && i < count; i++)
        shade(map->diverging, place(&map->scale, map->values[i], 0, 1), pixels + 4 * i);
    text *html = &page->html;
    text_printf(html,
                "<image x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" preserveAspectRatio=\"none\" "
                "href=\"data:image/png;base64,",
                left, TOP, right - left, BOTTOM - TOP);
    /* A negative stride means that the rows go upward. */
    if (pixels &&
        png_image_write_to_memory(&image, pixels + 4 * count, &size, 0, pixels,
                                  -4 * (png_int_32)map->width, NULL) &&
        text_reserve(html, BASE64_ENCODE_RAW_LENGTH(size))) {
        base64_encode_raw(html->data + html->length, size, pixels + 4 * count);
        html->length += BASE64_ENCODE_RAW_LENGTH(size);
    } else {
        html->failed = true;
    }
    text_printf(html, "\"/>\n");
    free(pixels);
}

typedef enum side { BELOW, ON_LEFT, ON_RIGHT } side;

static void add_tick(report *page, const report_axis *axis, side where, double value, int digits)
{
    if (where == BELOW) {
        double x = place(axis, value, LEFT, RIGHT);
        text_printf(&page->html,
                    "<path d=\"M%.1f %dv5\" stroke=\"#555\"/>"
                    "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.*g</text>\n",
                    x, BOTTOM, x, BOTTOM + 19, digits, value);
        return;
    }
    double y = place(axis, value, BOTTOM, TOP);
    bool left = where == ON_LEFT;
    text_printf(&page->html,
                "<path d=\"M%d %.1fh5\" stroke=\"#555\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"%s\">%.*g</text>\n",
                left ? LEFT - 5 : BAR_RIGHT, y, left ? LEFT - 7 : BAR_RIGHT + 7, y + 4,
                left ? "end" : "start", digits, value);
}

static void add_axis(report *page, const report_axis *axis, side where)
{
    double low = fmin(axis->min, axis->max);
    double high = fmax(axis->min, axis->max);
    double rough = (high - low) / 6;
    double step = pow(10, floor(log10(rough)));
    step *= rough > 5 * step ? 10 : rough > 2 * step ? 5 : rough > step ? 2 : 1;
    int digits = (int)fmin(15, fmax(6, 2 + log10(fmax(-low, high) / step)));
    for (int i = 0; i < MOST_TICKS; i++) {
        double value = (ceil(low / step) + i) * step;
        if (value <= high + step * 1e-9)
            add_tick(page, axis, where, value, digits);
    }
    if (where == BELOW)
        text_printf(&page->html, "<text x=\"%d\" y=\"%d\"", (LEFT + RIGHT) / 2, HEIGHT - 8);
    else
        text_printf(&page->html, "<text transform=\"translate(%d %d) rotate(-90)\"",
                    where == ON_LEFT ? 13 : WIDTH - 6, (TOP + BOTTOM) / 2);
    text_printf(&page->html, " text-anchor=\"middle\">");
    report_escape(page, axis->label);
    text_printf(&page->html, "</text>\n");
}

static void add_map(report *page, report_map map)
{
    map.scale = map_scale(&map);
    add_image(page, &map, LEFT, RIGHT);
    enum { SHADES = 64 };
    float ramp[SHADES];
    for (int i = 0; i < SHADES; i++)
        ramp[i] = (float)i + 0.5F;
    add_image(page, &(report_map){ramp, 1, SHADES, {NULL, 0, SHADES}, map.diverging}, BAR_LEFT,
              BAR_RIGHT);
    add_axis(page, &map.scale, ON_RIGHT);
}

static void add_series(report *page, const report_series *series, const report_axis *x_axis,
                       const report_axis *y_axis)
{
    static const char *const marks[] = {
        [REPORT_LINE] = "", [REPORT_DOTS] = "h0", [REPORT_RINGS] = "m-5 0a5 5 0 1 0 0-.1"};
    text_printf(&page->html,
                "<path fill=\"none\" stroke=\"%s\" stroke-width=\"1.8\" stroke-linecap=\"round\" "
                "stroke-linejoin=\"round\" d=\"",
                colour_name(series->colour));
    bool joined = false;
    for (size_t i = 0; i < series->count; i++) {
        double x = place(x_axis, series->x[i], LEFT, RIGHT);
        double y = place(y_axis, series->y[i], BOTTOM, TOP);
        bool inside = x > LEFT - 1 && x < RIGHT + 1 && y > TOP - 1 && y < BOTTOM + 1;
        if (inside)
            text_printf(&page->html, "%c%.1f %.1f%s", joined ? 'L' : 'M', x, y,
                        marks[series->style]);
        joined = inside && series->style == REPORT_LINE;
    }
    text_printf(&page->html, "\"/>\n");
}

static void add_caption(report *page, const report_plot *plot)
{
    text_printf(&page->html, "<figcaption>");
    bool has_legend = false;
    for (size_t s = 0; s < plot->series_count; s++) {
        if (!plot->series[s].label)
            continue;
        has_legend = true;
        text_printf(&page->html, "<span class=\"key\"><span style=\"color:%s\">&#9632;</span> ",
                    colour_name(plot->series[s].colour));
        report_escape(page, plot->series[s].label);
        text_printf(&page->html, "</span> ");
    }
    text_printf(&page->html, "%s", has_legend ? "<br>" : "");
    report_escape(page, plot->caption);
    text_printf(&page->html, "</figcaption>");
}

void report_figure(report *page, const report_plot *plot)
{
    report_axis x = series_axis(plot, false);
    report_axis y = series_axis(plot, true);
    text_printf(&page->html, "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"", WIDTH,
                HEIGHT);
    report_escape(page, plot->caption);
    text_printf(&page->html, "\">\n");
    if (plot->map && plot->map->width > 0 && plot->map->height > 0)
        add_map(page, *plot->map);
    for (size_t s = 0; s < plot->series_count; s++)
        add_series(page, &plot->series[s], &x, &y);
    text_printf(&page->html, "<path d=\"M%d %dH%dV%dH%dz\" fill=\"none\" stroke=\"#555\"/>\n", LEFT,
                TOP, RIGHT, BOTTOM, LEFT);
    add_axis(page, &x, BELOW);
    add_axis(page, &y, ON_LEFT);
    text_printf(&page->html, "</svg>");
    add_caption(page, plot);
    text_printf(&page->html, "</figure>\n");
}
