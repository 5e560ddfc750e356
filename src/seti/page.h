/* The HTML report of a search. */
#ifndef TYTO_SETI_PAGE_H
#define TYTO_SETI_PAGE_H

#include "seti/problem.h"

bool seti_page_write(const char *path, const char *title, const seti_problem *problem,
                     const tyto_seti_result *result, tyto_error *err);

#endif
