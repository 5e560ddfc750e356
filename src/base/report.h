/* A report: one HTML page that needs no other file, script or network.
 *
 * Every string is escaped, so users' text stays text. Running out of memory is reported once, by
 * report_write. Figures that follow each other sit side by side where the window is wide. */
#ifndef TYTO_BASE_REPORT_H
#define TYTO_BASE_REPORT_H

#include "base/text.h"

typedef struct report {
    text html;
} report;

/* Starts the page, with `title` as its first heading. */
void report_begin(report *page, const char *title);
void report_heading(report *page, const char *heading);
void report_paragraph(report *page, const char *format, ...) PRINTF_LIKE(2);

/* A table is begin, then rows of cells, then end. `columns` ends with NULL. */
void report_table_begin(report *page, const char *const *columns);
void report_row(report *page);
void report_cell(report *page, const char *format, ...) PRINTF_LIKE(2);
void report_table_end(report *page);

typedef struct report_axis {
    const char *label;
    double min, max; /* if they are equal, those of the series */
} report_axis;

typedef enum report_style { REPORT_LINE, REPORT_DOTS, REPORT_RINGS } report_style;

/* Points that are not finite or lie off the axes are left out. */
typedef struct report_series {
    const char *label; /* for the legend; or NULL */
    report_style style;
    int colour; /* 0 is grey, and 1 to 8 are told apart by the colour-blind too */
    const double *x, *y;
    size_t count;
} report_series;

/* An image that fills the axes, with a colour bar. */
typedef struct report_map {
    const float *values; /* row by row from the bottom left; NaN is left blank */
    size_t width, height;
    report_axis scale; /* values beyond it get the end colours; if min = max, those of the map */
    bool diverging;    /* blue, white, red; otherwise dark to bright */
} report_map;

typedef struct report_plot {
    const char *caption;
    report_axis x, y;
    const report_map *map; /* or NULL */
    const report_series *series;
    size_t series_count;
} report_plot;

void report_figure(report *page, const report_plot *plot);

/* Ends the page, writes it through a draft, and frees it. */
bool report_write(report *page, const char *path, tyto_error *err);

/* Adds `string` to the page's HTML, escaped. */
void report_escape(report *page, const char *string);

#endif
