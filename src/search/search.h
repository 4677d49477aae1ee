/* What the tuning loop and the command line need beyond the public search. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include <hone/search.h>

/* The default comes first. Ends with NULL. */
extern const char *const search_strategy_names[];
bool search_strategy_known(const char *name);

/* While it persists, a search does not end for lack of progress. */
void search_persist(hone_search *search, bool persist);

/* How many more configurations will be asked if nothing improves. */
uint64_t search_tries_left(hone_search *search);

#endif
